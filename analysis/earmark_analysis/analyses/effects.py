"""Ratings by clip attribute and by listener group: their means, and their effects in a mixed model."""

import pandas as pd

from earmark_analysis.analyses.effects_parts.attributes import MOST_LEVELS, is_grouping
from earmark_analysis.analyses.effects_parts.figures import MOST_SERIES, dot_plot
from earmark_analysis.analyses.effects_parts.model import MOST_ROWS, model_part
from earmark_analysis.analyses.effects_parts.terms import Terms
from earmark_analysis.analyses.part import INTERVAL, Part, shown, stacked
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import decimal
from earmark_analysis.stats.effects import Term, fixed_effects
from earmark_analysis.stats.jackknife import group_means

MOST_TERMS = 4
"""Of clip attributes, and again of listener groups, in a model whose terms were not named."""


def compare_means(scores: dict[str, pd.DataFrame], chosen: Terms, measure: str = "rating") -> Part:
    """The tables `attribute_means` and `group_means`, from each question's `listener_scores`. The lead is drawn."""
    terms, lead = chosen.found, chosen.lead
    ratings = stacked(scores, lambda rows: rows)
    ratings["question"] = pd.Categorical(ratings["question"], list(scores))
    means = {name: _means(ratings, term) for name, term in terms.items() if is_grouping(term.values)}
    tables = {
        f"{key}_means": pd.concat(own, names=[key, None]).reset_index(level=0).reset_index(drop=True)
        for key, of in (("attribute", "clip"), ("group", "listener"))
        if (own := {name: rows for name, rows in means.items() if terms[name].of == of})
    }
    if not tables:
        return Part()

    blocks: list[Block] = []
    findings = []
    levels = means[lead]["level"].nunique() if lead in means else 0
    if lead and len(scores) <= MOST_SERIES and levels * len(scores) > 2 and levels <= MOST_LEVELS:
        caption = f"The mean {measure} by “{lead}”, with 95% intervals that treat listeners and clips as samples."
        span = ratings["value"].min(), ratings["value"].max()
        blocks.append(dot_plot(f"by-{lead}", caption, means[lead], lead, f"Mean {measure}", span=span))
        if len(scores) == 1:
            low, high = (
                f"{decimal(row['mean'])} for “{row['level']}”"
                for _, row in means[lead].sort_values("mean", kind="stable").iloc[[0, -1]].iterrows()
            )
            findings.append(f"By “{lead}”, the mean {measure} runs from {low} to {high}.")
    blocks += [_block(key.removesuffix("_means"), table, measure) for key, table in tables.items()]
    if any(table["low"].isna().any() for table in tables.values()):
        blocks.append(Text("A mean of one clip or of one listener has no interval."))
    by = " and ".join({"attribute_means": "clip attribute", "group_means": "listener group"}[key] for key in tables)
    return Part(
        findings=findings,
        sections=[Section(f"Means by {by}", blocks)],
        methods=[f"Means by {by} have 95% intervals from a jackknife over both listeners and clips."],
        tables={key: table[["question", *table.columns.drop("question")]] for key, table in tables.items()},
    )


def estimate_effects(scores: dict[str, pd.DataFrame], chosen: Terms) -> Part:
    """One mixed model for each question: of the named terms, or else of the first few of clips and of listeners."""
    terms, named, passed_over = chosen.found, chosen.named, []
    if named is None:
        modest = [
            n for n, term in terms.items() if not is_grouping(term.values) or term.values.nunique() <= MOST_LEVELS
        ]
        named = [name for of in ("clip", "listener") for name in [n for n in modest if terms[n].of == of][:MOST_TERMS]]
        passed_over = [name for name in terms if name not in named]
    results = {
        question: fixed_effects(rows, {name: terms[name] for name in named}) for question, rows in scores.items()
    }
    return model_part(results, {question: len(rows) for question, rows in scores.items()}, passed_over)


def _means(ratings: pd.DataFrame, term: Term) -> pd.DataFrame:
    levels = ratings.assign(level=term.values.reindex(ratings[term.of]).array).dropna(subset="level")
    return group_means(levels, ["question", "level"]).astype({"question": str, "level": str})


def _block(key: str, table: pd.DataFrame, measure: str) -> Block:
    what = "clip attribute" if key == "attribute" else "listener group"
    if len(table) > 2 * MOST_ROWS:
        return Text(f"The means for every {what}, with their intervals, are in tables/{key}_means.csv.")
    size = {"clips": "Clips"} if key == "attribute" else {"listeners": "Listeners"}
    headings = {"question": "Question", key: key.capitalize(), "level": "Level", **size, "mean": "Mean", **INTERVAL}
    return Table(f"The mean {measure} by {what}.", shown(table, headings))
