"""The section on the SD filter and the cut between two classes."""

from dataclasses import asdict

import pandas as pd

from earmark_analysis.analyses.part import INTERVAL, Part, shown, stacked
from earmark_analysis.analyses.rating_parts import class_sentences as sentences
from earmark_analysis.analyses.rating_parts.class_figures import classes_plot, densities_plot
from earmark_analysis.analyses.rating_parts.means import MOST_IN_FULL
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import decimal, listing


def classes_part(questions: dict[str, QuestionResult], *, quiet: bool) -> Part:
    """With `quiet`, only the tables: a handful of pianos is compared, not divided."""
    tables = {
        "alpha_filter": stacked(questions, _alpha_filter),
        "cut": stacked(questions, _cut),
        "density": stacked(questions, lambda r: pd.DataFrame({"mean": r.density.x, "density": r.density.y})),
    }
    if quiet:
        return Part(tables=tables)
    results = list(questions.values())
    if len(results) == 1:
        findings = [sentences.sd_filter(results[0]), sentences.classes(results[0])]
    else:
        findings = [sentences.summary(results)]
    if len(results) > MOST_IN_FULL:
        blocks = _in_brief(results, tables["cut"])
    else:
        blocks = [block for result in results for block in _in_full(result, named=len(results) > 1)]
    blocks += [*_alphas(tables["alpha_filter"]), *(warning for result in results for warning in _empty_class(result))]
    return Part(
        findings=findings, sections=[Section("Two classes", blocks)], methods=sentences.methods(results), tables=tables
    )


def _in_full(result: QuestionResult, *, named: bool) -> list[Block]:
    text = [f"“{result.name}”:" * named, sentences.sd_filter(result), sentences.classes(result)]
    if result.listener_accuracy is not None and not _empty_class(result):
        text.append(
            "One listener's rating falls on the same side of the cut as the other listeners' mean "
            f"{result.listener_accuracy:.1%} of the time."
        )
    return [Text(" ".join(filter(None, text))), *filter(None, [classes_plot(result)])]


def _in_brief(results: list[QuestionResult], cut: pd.DataFrame) -> list[Block]:
    headings = {"question": "Question", "clips_kept": "Clips kept", "bandwidth": "Bandwidth", "modes": "Modes"}
    headings |= {"proposed_cut": "Proposed cut", "silverman_p": "Silverman's p", "silverman_p_holm": "Holm's p"}
    caption = "The density of the kept clips' means. With one mode, no cut is proposed."
    for note, rows in cut[cut["note"] != ""].groupby("note"):
        caption += f" It is undefined for {listing(rows['question'].tolist())}, as {note}."
    table = Table(caption, shown(cut, headings), "cut")
    return [Text(sentences.summary(results)), table, *filter(None, [densities_plot(results)])]


def _alphas(table: pd.DataFrame) -> list[Block]:
    changed = table.groupby("question")["clips"].transform("nunique") > 1
    rows = table[changed & table.groupby("question")["value"].transform("count").astype(bool)]
    rows = rows.assign(filter=rows["filter"].map({"before": "all clips", "after": "clips kept"}))
    headings = {"question": "Question", "filter": "On", "clips": "Clips", "listeners": "Listeners", "value": "Alpha"}
    caption = "Cronbach's alpha before and after the SD filter."
    return [Table(caption, shown(rows, headings | INTERVAL), "alpha_filter")] if len(rows) else []


def _empty_class(result: QuestionResult) -> list[Text]:
    if result.cut is None or result.kept.empty or (result.class_size("high") and result.class_size("low")):
        return []
    span = f"{decimal(result.kept['mean'].min())} to {decimal(result.kept['mean'].max())}"
    return [Text(f"The cut for “{result.name}” leaves one class empty: the kept clips' means run from {span}.", True)]


def _alpha_filter(result: QuestionResult) -> pd.DataFrame:
    panel = "finished" if result.of_finishers else "everyone"
    return pd.DataFrame(
        {"panel": panel, "filter": name, "listeners": alpha.listeners, "clips": alpha.clips, **asdict(alpha.value)}
        for name, alpha in (("before", result.before), ("after", result.after))
    )


def _cut(result: QuestionResult) -> pd.DataFrame:
    density, divided = result.density, result.cut is not None
    row = {
        "proposed_cut": density.cut,
        "modes": density.modes,
        "bandwidth": density.bandwidth,
        "silverman_p": density.silverman_p,
        "silverman_p_holm": result.holm_p,
        "flat_p": density.flat_p,
        "max_sd": result.settings.max_sd,
        "clips_kept": len(result.kept),
        "cut": result.cut,
        "clips_low": result.class_size("low") if divided else None,
        "clips_high": result.class_size("high") if divided else None,
        "listener_accuracy": result.listener_accuracy,
    }
    counts = dict.fromkeys(["modes", "clips_kept", "clips_low", "clips_high"], "Int64")
    return pd.DataFrame([row], dtype=float).astype(counts).assign(note=density.note)
