"""The sections and the tables of the report on choices."""

from collections.abc import Mapping

import pandas as pd

from earmark_analysis.analyses.choice_parts import figures, sentences
from earmark_analysis.analyses.choice_parts.accuracy import EVERYONE, MOST_COMPARED, Accuracy
from earmark_analysis.analyses.choice_parts.shares import Shares
from earmark_analysis.analyses.part import stacked
from earmark_analysis.report.description import Block, Plot, Section, Table, Text
from earmark_analysis.report.wording import decimal, p_value, percent

MOST_SHOWN = 10


def tables(every: Mapping[str, Shares], scored: Mapping[str, Accuracy]) -> dict[str, pd.DataFrame]:
    found = {}
    if scored:
        first = ["group", "n", "accuracy", "low", "high", "d_prime"]
        accuracy = stacked(scored, lambda one: one.groups)
        found = {
            "accuracy": accuracy[[*first, *accuracy.columns.drop(first)]],
            "accuracy_by_listener": stacked(scored, lambda one: one.listeners),
            "accuracy_by_clip": stacked(scored, lambda one: one.clips),
            "accuracy_by_attribute": stacked(scored, lambda one: one.attributes),
            "accuracy_crossed": stacked(scored, lambda one: one.crossed),
            "comparisons": stacked(scored, lambda one: one.comparisons),
            "confusion": stacked(scored, lambda one: one.confusion),
        }
    kappas = [(name, "fleiss_kappa", one.kappa.value, one.kappa.low, one.kappa.high) for name, one in every.items()]
    found |= {
        "choices": stacked(every, lambda one: one.options),
        "choices_by_clip": stacked(every, lambda one: one.votes),
        "most_chosen": stacked(every, lambda one: one.clips),
        "reliability": pd.DataFrame(kappas, columns=["question", "statistic", "value", "low", "high"]),
        "repeats": stacked(every, lambda one: one.repeats),
    }
    return {name: table for name, table in found.items() if len(table)}


def section(title: str, shares: Shares, result: Accuracy | None, margin: float, *, drawn: bool) -> Section:
    blocks = _accuracy(result, margin) if result else _choices(shares)
    blocks.append(Text(sentences.agreement(shares)))
    return Section(title, [block for block in blocks if block and (drawn or not isinstance(block, Plot))])


def _accuracy(result: Accuracy, margin: float) -> list[Block | None]:
    key = (
        f"“At chance” means shown to lie within {100 * margin:g} points of it, and “undecided” that neither this nor a "
        "difference is shown. A set with one right answer only has no test, and no yes/no d′."
    )
    groups = result.groups.assign(group=["Everyone", *result.groups["group"][1:]])
    keys = ["grouping", "group"] if groups["grouping"].nunique() > 2 else ["group"]
    blocks: list[Block | None] = [
        Table(f"Accuracy, and d′ under {sentences.MODELS[result.model]}. {key}", _scores(groups, keys), "accuracy"),
        figures.distribution_plot(result),
        figures.accuracy_plot(result),
    ]
    if len(result.attributes):
        rows = _scores(result.attributes, ["attribute", "level"])
        blocks.append(Table("Accuracy by the clips' attributes.", rows, "accuracy_by_attribute"))
    if len(result.comparisons):
        blocks.append(Table("Differences in accuracy, in percentage points.", _differences(result), "comparisons"))
    if result.comparisons["p"].isna().any():
        blocks.append(Text("A difference has no test where the answers vary within neither of the two sets."))
    levels = [*result.groups["grouping"].value_counts(), *result.attributes["attribute"].value_counts()]
    if max(levels) > MOST_COMPARED:
        blocks.append(Text(f"Levels are compared in pairs only where there are at most {MOST_COMPARED} of them."))
    if len(result.crossed):
        rows = _scores(result.crossed, ["group", "level"]).drop(columns="Listeners")
        blocks += [figures.crossed_plot(result), Table("Accuracy by group and attribute.", rows, "accuracy_crossed")]
    return [*blocks, figures.confusion_plot(result) or _confusions(result), _hardest(result)]


def _scores(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    tests = zip(table["p_chance_holm"], table["p_equivalence_holm"], table["accuracy"] - table["chance"], strict=True)
    return pd.DataFrame(
        {
            **{key.capitalize(): table[key] for key in keys},
            "Listeners": table["listeners"],
            "Answers": table["n"],
            "Accuracy": table["accuracy"].map(percent),
            "95% interval": _interval(table),
            "d′": table["d_prime"].map(lambda d: "–" if pd.isna(d) else decimal(d)),
            "p (Holm)": table["p_chance_holm"].map(_p),
            "Verdict": [sentences.verdict(*test) for test in tests],
        }
    )


def _differences(result: Accuracy) -> pd.DataFrame:
    table = result.comparisons
    ends = zip(100 * table["low"], 100 * table["high"], strict=True)
    return (
        table[["by", "first", "second"]]
        .rename(columns=str.capitalize)
        .assign(
            **{
                "First − second": [decimal(100 * value, 1) for value in table["difference"]],
                "95% interval": [
                    "–" if pd.isna(low) else f"{decimal(low, 1)} to {decimal(high, 1)}" for low, high in ends
                ],
                "p (Holm)": table["p_holm"].map(_p),
            }
        )
    )


def _confusions(result: Accuracy) -> Table:
    cells = result.confusion
    worst = cells[(cells["group"] == EVERYONE) & (cells["truth"] != cells["chosen"])].nlargest(MOST_SHOWN, "share")
    rows = {"Right answer": worst["truth"], "Chosen": worst["chosen"], "Share": worst["share"].map(percent)}
    return Table("The commonest confusions. All are in tables/confusion.csv.", pd.DataFrame(rows))


def _hardest(result: Accuracy) -> Table:
    clips = result.clips.sort_values("high", kind="stable").head(MOST_SHOWN)
    rows = {"Clip": clips["clip"], "Right answer": clips["truth"], "Answers": clips["n"]}
    rows |= {"Accuracy": clips["accuracy"].map(percent), "95% interval": _interval(clips)}
    caption = "The hardest clips, by the upper limit of their accuracy. Every clip is in tables/accuracy_by_clip.csv."
    return Table(caption, pd.DataFrame(rows))


def _choices(result: Shares) -> list[Block | None]:
    options, clips = result.options, result.clips
    rows = pd.DataFrame(
        {
            "Among": [f"{by}: {level}" if by else "Everyone" for by, level in options[["by", "level"]].to_numpy()],
            "Option": options["option"],
            "Answers": options["n"],
            "Share": options["share"].map(percent),
            "95% interval": _interval(options),
        }
    )
    winners = {"Clip": clips["clip"], "Answers": clips["n"], "Most chosen": clips["most_chosen"].replace("", "(a tie)")}
    return [
        Text("This question has no right answers, so there is no accuracy."),
        figures.shares_plot(result),
        Table("How often each option was chosen.", rows, "choices"),
        Table(
            "Each clip's most chosen option.",
            pd.DataFrame(winners).assign(Share=clips["share"].map(percent)),
            "most_chosen",
        ),
    ]


def _interval(table: pd.DataFrame) -> list[str]:
    return [f"{percent(low)} to {percent(high)}" for low, high in zip(table["low"], table["high"], strict=True)]


def _p(p: float) -> str:
    return "–" if pd.isna(p) else p_value(p).removeprefix("p ").removeprefix("= ")
