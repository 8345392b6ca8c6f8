"""The sections of a descriptor report. Each adds its blocks, tables, findings and methods."""

import math
from functools import partial

import numpy as np
import pandas as pd

from earmark_analysis.descriptors.erb import CENTRES
from earmark_analysis.descriptors.reporting import figures, measures
from earmark_analysis.descriptors.reporting.inputs import MOST_CLASSES, Material, matched
from earmark_analysis.report.description import Block, Plot, Report, Section, Table, Text
from earmark_analysis.report.wording import count, decimal, listing, p_value

USUAL = ["spectral_centroid_mean", "spectral_flux_mean", "log_attack_time", "f0_median", "hnr_mean", "loudness_mean"]
MOST_PANELS = 6
MOST_MAPS = 3
MOST_SCATTERS = 12


def add_histograms(report: Report, data: Material, attribute: str | None) -> None:
    classes = None if attribute is None else data.attributes[attribute]
    shown = [name for name in USUAL if name in data.values] or list(data.values)
    caption = "Histograms of some of the descriptors."
    blocks: list[Block] = []
    rows = 1
    if classes is not None and 2 <= classes.nunique() <= classes.count() / 2:
        table = report.tables["separation"] = measures.separation(data.values, classes)
        best = measures.unlike(table.dropna(), data.values, MOST_PANELS)
        if len(best):
            shown, rows = best["descriptor"].tolist(), min(classes.nunique(), MOST_CLASSES + 1)
            report.findings.append(
                f"The classes of “{attribute}” differ most in {shown[0]} (η² = {decimal(best['eta_squared'].iloc[0])})."
            )
            caption = f"Histograms by “{attribute}” of the descriptors that differ most. Each is scaled to its peak."
            heading = "η² is the share of a descriptor's variance, by ranks, that lies between classes."
            chance = "Chance is 0." if data.noun == "clip" else "Segments of one recording are alike, which raises it."
            blocks = [
                Table(f"{heading} {chance}", best.set_axis(["Descriptor", f"{data.noun.capitalize()}s", "η²"], axis=1)),
                Text(
                    f"These are the best of {count(len(table), 'descriptor')} on these very {data.noun}s, so they "
                    "flatter. Classes that were recorded differently also differ by that. "
                    "tables/separation.csv has all."
                ),
            ]
            report.methods.append(
                "Descriptors were ranked by η² of the Kruskal–Wallis statistic, (H − k + 1) / (n − k) for k classes. "
                f"One that correlates above {measures.ALIKE} with a better one is not shown."
            )
    shown = shown[:MOST_PANELS]
    draw = partial(figures.histograms, values=data.values[shown], classes=classes if blocks else None)
    height = math.ceil(len(shown) / 3) * max(1.6, 0.6 + 0.19 * rows)
    report.sections.append(Section("Histograms", [Plot("histograms", caption, draw, (6.5, height)), *blocks]))


def add_maps(report: Report, data: Material, attribute: str | None, seed: int) -> None:
    scores = measures.standardised(data.values)
    if len(scores) < 3 or scores.shape[1] < 2:
        report.sections.append(Section("Maps", [Text("A map needs three clips and two descriptors that vary.")]))
        return
    components, shares = measures.principal_components(scores, seed)
    places = pd.DataFrame(
        np.column_stack([components[:, :2], measures.tsne(components, seed)]), columns=["pc1", "pc2", "tsne1", "tsne2"]
    )
    table = data.labels.join(places)
    report.tables["maps"] = table.join(data.attributes.drop(columns=table.columns, errors="ignore"))
    report.findings.append(f"The first two principal components hold {shares[:2].sum():.0%} of the variance.")
    report.methods.append(
        f"For the maps, the {count(scores.shape[1], 'descriptor')} that vary and that most {data.noun}s have were "
        f"z-scored and limited to ±{measures.LARGEST_Z}; a gap counted as the mean. t-SNE ran on the first "
        f"{components.shape[1]} principal components, with a perplexity of 30, or a third of the points if that is "
        "less. Neither method saw any attribute."
    )

    blocks: list[Block] = []
    placed = places["tsne1"].count()
    if placed:
        sample = f" It shows a random {placed:,} of the {data.noun}s." if placed < len(places) else ""
        note = f"t-SNE keeps neighbours together. Its clusters' sizes and distances mean little.{sample}"
    else:
        note = f"t-SNE needs {measures.FEWEST_FOR_TSNE} different {data.noun}s, so only PCA is shown."
    for name in _colourings(data, attribute):
        classes = None if name is None else data.attributes[name]
        caption = f"Each point is a {data.noun}" + ("." if name is None else f", coloured by “{name}”.")
        draw = partial(figures.maps, places=places, shares=shares, classes=classes)
        blocks.append(Plot("map" if name is None else f"map-{name}", caption, draw, (6.5, 2.9)))
    if attribute is not None and (registers := data.registers()) is not None and attribute != data.column("register"):
        blocks += _register_maps(report, data, attribute, registers, components, seed)
    report.sections.append(Section("Maps", [*blocks, Text(note)]))


def add_erb_curves(report: Report, data: Material, attribute: str | None, levels: pd.DataFrame) -> None:
    """`levels` has every band, also those that do not vary."""
    classes = pd.Series("all", levels.index) if attribute is None else data.attributes[attribute]
    means = levels.groupby(classes).mean().set_axis(CENTRES, axis=1).rename_axis(index="class", columns="centre_hz")
    report.tables["erb_curves"] = means.stack().rename("level").reset_index()
    by = "" if attribute is None else f" by “{attribute}”"
    caption = f"Left: each band's mean level{by}. Right: the mean of the bands, with a tick for each {data.noun}."
    height = max(2.8, 0.6 + 0.17 * min(classes.nunique(), MOST_CLASSES + 1))
    blocks: list[Block] = [
        Plot("erb-curves", caption, partial(figures.erb_curves, levels=levels, classes=classes), (6.5, height))
    ]
    if (midi := data.pitches()) is None:
        blocks.append(Text("For curves by pitch, give the clips an attribute “midi” (60) or “note” (C4)."))
    else:
        notes = pd.DataFrame({"class": classes, "midi": midi, "level": levels.mean(axis=1)})
        table = notes.groupby(["class", "midi"])["level"].agg(n="count", level="mean").reset_index()
        report.tables["erb_by_pitch"] = table
        caption = f"The mean of the bands at each pitch{',' * bool(by)}{by}."
        blocks.append(Plot("erb-by-pitch", caption, partial(figures.erb_by_pitch, table=table), (6.5, height)))
    blocks.append(Text("Levels follow the recording's gain, and a class's mean follows the notes that it includes."))
    report.sections.append(Section("ERB curves", blocks))


def add_correlations(report: Report, data: Material, targets: pd.DataFrame, kind: str, title: str, key: str) -> None:
    """`targets` is (clips, targets), and each target is a `kind`. The segments of one rated recording are averaged."""
    values = data.values.groupby(matched(data.labels, targets.index)).mean()
    blocks: list[Block] = []
    if missing := targets.index.difference(values.index).tolist():
        blocks.append(Text(f"No descriptors were found for {count(len(missing), 'clip')}: {listing(missing)}.", True))
    targets = targets.loc[values.index]
    table = measures.correlations(values, targets) if targets.size else pd.DataFrame({"p": []})
    tested = table.dropna(subset="p")
    if tested.empty:
        text = f"A correlation needs {measures.FEWEST_PAIRS} clips that have descriptors and differ in a {kind}."
        report.findings.append(text)
        report.sections.append(Section(title, [*blocks, Text(text, True)]))
        return
    report.tables[key] = table.rename(columns={"target": kind})
    best = tested.drop_duplicates("target")
    top = best.loc[best["p"].idxmin()]
    clear = tested.loc[tested["p_holm"] < 0.05, "target"].nunique()
    report.findings.append(
        f"After Holm's correction, some descriptor correlates with {clear} of {count(targets.shape[1], kind)}. The "
        f"strongest link is that of “{top['target']}” with {top['descriptor']} "
        f"(r = {decimal(top['r'])}, corrected {p_value(top['p_holm'])})."
    )
    report.methods.append(
        f"Each descriptor was correlated with each {kind} over clips, which count as independent. Pearson's r has "
        f"Fisher's 95% interval and a two-sided t test, with Holm's correction over all {len(tested):,} tests."
    )
    if idle := targets.columns.difference(best["target"]).tolist():
        blocks.append(Text(f"Undefined for {listing(idle)}: too few clips, or no variation among them.", True))
    rows = pd.concat([measures.unlike(part, values, 3) for _, part in tested.groupby("target", sort=False)])
    shown = pd.DataFrame(
        {
            kind.capitalize(): rows["target"],
            "Descriptor": rows["descriptor"],
            "Clips": rows["n"],
            "r": rows["r"].map(decimal),
            "95% interval": rows["low"].map(decimal) + " to " + rows["high"].map(decimal),
            "ρ": rows["rho"].map(decimal),
            "Corrected p": [p_value(p).removeprefix("p ").removeprefix("= ") for p in rows["p_holm"]],
        }
    )
    best = best.head(MOST_SCATTERS)
    draw = partial(figures.scatters, values=values, targets=targets, best=best)
    which = f"Each {kind}" if len(best) == tested["target"].nunique() else f"Each of the first {len(best)} {kind}s"
    blocks += [
        Text(
            f"These were picked from {count(data.values.shape[1], 'descriptor')}, so r and its interval flatter; the "
            "corrected p allows for that. Where Spearman's ρ is far below r, a few clips make the correlation."
        ),
        Plot(key, f"{which} against its closest descriptor.", draw, (6.5, 1.9 * math.ceil(len(best) / 3))),
        Table(
            f"The closest descriptors, leaving out those much like a closer one. tables/{key}.csv has all.", shown, key
        ),
    ]
    report.sections.append(Section(title, blocks))


def _colourings(data: Material, attribute: str | None) -> list[str | None]:
    """The attribute, then a few others that divide the clips in other ways."""
    divisions: dict[bytes, str | None] = {}
    for name in filter(None, [attribute, data.column("register"), *data.groupings()]):
        divisions.setdefault(pd.factorize(data.attributes[name])[0].tobytes(), name)
    return list(divisions.values())[:MOST_MAPS] or [None]


def _register_maps(
    report: Report, data: Material, attribute: str, registers: pd.Series, components: np.ndarray, seed: int
) -> list[Block]:
    classes = data.attributes[attribute]
    if classes.nunique() > MOST_CLASSES or registers.nunique() < 2:
        return []
    places = pd.DataFrame({"clip": data.labels["clip"], "class": classes, "register": registers})
    found = np.full((len(places), 2), np.nan)
    for rows in places.groupby("class").indices.values():
        found[rows] = measures.tsne(components[rows], seed)
    places = places.assign(tsne1=found[:, 0], tsne2=found[:, 1]).dropna(subset="tsne1")
    if places.empty:
        return []
    report.tables["register_maps"] = places
    caption = f"A t-SNE map for each “{attribute}” with {measures.FEWEST_FOR_TSNE} {data.noun}s or more, by register."
    size = (6.5, 1.5 * math.ceil(places["class"].nunique() / 3))
    return [Plot("register-maps", caption, partial(figures.register_maps, places=places), size)]
