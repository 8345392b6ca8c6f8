"""The body of the ratings report."""

import pandas as pd

from earmark_analysis.analyses.rating_parts import figures, findings
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal

_INTERVAL = {"low": "95% low", "high": "95% high"}
_CLIP_COLUMNS = {"clip": "Clip", "n": "Listeners", "mean": "Mean", "sd": "SD", **_INTERVAL, "class": "Class"}


def all_sections(results: list[QuestionResult], tables: dict[str, pd.DataFrame], warnings: list[str]) -> list[Section]:
    sections = [Section("Check the input", [Text(text, warning=True) for text in warnings])] if warnings else []
    if len(results) > 1:
        sections.append(_overview(results, tables["cut"]))
    make = _in_full if len(results) <= findings.MOST_IN_FULL else _in_brief
    sections += [Section(f"Ratings for “{result.name}”", make(result)) for result in results]
    if "repeats" in tables:
        sections.append(_repeats(tables["repeats"]))
    return sections


def _overview(results: list[QuestionResult], cut: pd.DataFrame) -> Section:
    reliability = pd.DataFrame(
        {
            "Question": result.name,
            "Listeners": result.everyone.listeners_before,
            "Clips": len(result.clips),
            "Cronbach's alpha": result.everyone.before.value,
            "95% low": result.everyone.before.low,
            "95% high": result.everyone.before.high,
            "Clips kept": len(result.kept),
            "Alpha when kept": result.everyone.after.value,
            "Krippendorff's alpha": result.krippendorff.value,
        }
        for result in results
    )
    columns = {
        "question": "Question",
        "modes": "Modes",
        "bandwidth": "Bandwidth",
        "proposed_cut": "Proposed cut",
        "silverman_p": "Silverman's p",
        "silverman_p_holm": "Holm's p",
    }
    dash = "A dash is undefined; the question's section says why."
    return Section(
        "Overview",
        [
            Table(f"Reliability over all clips, and over those that the SD filter keeps. {dash}", reliability),
            Table("The density of the kept clips' means.", cut[list(columns)].rename(columns=columns), "cut"),
        ],
    )


def _in_full(result: QuestionResult) -> list[Block]:
    blocks: list[Block] = [Text(findings.means(result)), *_reliability(result)]
    if plot := figures.classes_plot(result):
        blocks.append(plot)
    return [*blocks, *_class_notes(result), figures.means_plot(result), _clips(result)]


def _in_brief(result: QuestionResult) -> list[Block]:
    sentences = [findings.means(result), findings.reliability(result), findings.sd_filter(result)]
    return [
        Text(" ".join(filter(None, [*sentences, findings.classes(result)]))),
        figures.compact_plot(result),
        *(block for block in _class_notes(result) if block.warning),
    ]


def _reliability(result: QuestionResult) -> list[Block]:
    rows = []
    for who, panel in (("", result.everyone), (", listeners who finished", result.finished)):
        if panel:
            rows.append((f"Cronbach's alpha, all clips{who}", panel.listeners_before, panel.clips_before, panel.before))
        if panel and len(result.kept) < len(result.clips):
            rows.append((f"Cronbach's alpha, clips kept{who}", panel.listeners_after, panel.clips_after, panel.after))
    shared = result.scores[result.scores.duplicated("clip", keep=False)]
    rows.append(("Krippendorff's alpha", shared["listener"].nunique(), shared["clip"].nunique(), result.krippendorff))
    table = pd.DataFrame(
        [(*start, found.value, found.low, found.high) for *start, found in rows],
        columns=["Statistic", "Listeners", "Clips", "Value", *_INTERVAL.values()],
    )
    caption = (
        "Reliability. Cronbach's alpha is that of the listeners' mean; Krippendorff's is that of a single rating, "
        "and so is usually lower."
    )
    notes = [
        Text(f"{name}: {'' if found.defined else 'undefined, as '}{found.note}.")
        for name, *_, found in rows
        if found.note
    ]
    return [Table(caption, table), *notes]


def _class_notes(result: QuestionResult) -> list[Text]:
    if result.cut is None or result.kept.empty:
        return []
    if not (result.class_size("high") and result.class_size("low")):
        span = f"{decimal(result.kept['mean'].min())} to {decimal(result.kept['mean'].max())}"
        return [Text(f"The cut leaves one class empty: the kept clips' means run from {span}.", warning=True)]
    if result.listener_accuracy is None:
        return []
    return [
        Text(
            "On the clips kept, one listener's rating falls on the same side of the cut as the other listeners' mean "
            f"{result.listener_accuracy:.1%} of the time."
        )
    ]


def _clips(result: QuestionResult) -> Table:
    clips = result.clips.sort_values(["mean", "n"], ascending=False, kind="stable")
    label = clips["class"].astype(object).fillna("kept").where(clips["kept"], "dropped")
    rows = clips.assign(**{"class": label})[list(_CLIP_COLUMNS)].rename(columns=_CLIP_COLUMNS)
    if result.cut is None:
        rows = rows.rename(columns={"Class": "SD filter"})
    single = " A clip with one listener has no SD and no interval." if clips["sd"].isna().any() else ""
    return Table(f"The clips for “{result.name}”, from the highest mean down.{single}", rows, "clips")


def _repeats(repeats: pd.DataFrame) -> Section:
    columns = {"question": "Question", "listener": "Listener", "clips": "Clips repeated", "sd": "SD of repeats"}
    text = (
        f"{count(repeats['listener'].nunique(), 'listener')} rated some clips more than once. Those ratings were "
        "averaged, so that each listener counts once for each clip."
    )
    caption = "Each listener's consistency: the pooled SD of their repeated ratings. Lower is steadier."
    return Section("Repeated ratings", [Text(text), Table(caption, repeats.rename(columns=columns), "repeats")])
