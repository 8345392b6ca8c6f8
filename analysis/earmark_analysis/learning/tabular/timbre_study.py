"""The timbre study's comparison of four learners, its table of descriptors, and the stepwise equation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.learning.evaluation import HELD_OUT, PAPER_SPLIT, evaluate
from earmark_analysis.learning.methods.timbre import Ranked, StepwiseRegression
from earmark_analysis.learning.splits import single_split
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.learning.tabular.ranking import rank
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Section, Table, Text
from earmark_analysis.report.wording import count, decimal

TEST_SHARE = 0.2
SHOWN = 15


def study(asked: Ranked, methods: Sequence[Ranked], evaluated: Evaluated, progress: Progress) -> Study:
    data, seed = evaluated.data, evaluated.seed
    methods = [method for method in methods if method.classifies or not data.classes]
    test = single_split(data.strata, data.groups, TEST_SHARE, seed)
    runs = [(method, evaluated.folds, HELD_OUT) for method in methods if method != asked]
    runs += [(method, [test], PAPER_SPLIT) for method in methods]
    found = Study(
        methods=[
            asked.selection_in_words(),
            f"“Paper’s split” is the timbre study’s: one split that trains on {1 - TEST_SHARE:.0%} of the clips and "
            "tests the rest. Here it is stratified, divides no group, and selects descriptors on its training clips.",
        ]
    )
    for at, (method, tests, protocol) in enumerate(runs):
        share = span(progress, at / len(runs), (at + 1) / len(runs))
        found.results.append(evaluate(method, data, tests, protocol, seed, share))
    _add_ranking(found, asked, evaluated)
    for method in methods:
        if isinstance(method, StepwiseRegression):
            _add_equation(found, method, evaluated)
    return found


def _add_ranking(found: Study, method: Ranked, evaluated: Evaluated) -> None:
    data, folds = evaluated.data, evaluated.held_out.weights
    ranking = rank(method.table(data.clips), method.rows(data)[0])
    every, passed = np.arange(len(method.columns)), ranking.screened == ""
    table = pd.DataFrame(
        {
            "descriptor": method.columns,
            "screened_out": ranking.screened,
            "rank": pd.Series(np.arange(passed.sum()) + 1, ranking.order, "Int64").reindex(every),
            "correlation": np.where(passed, ranking.correlation, np.nan),
            "p": np.where(passed, ranking.p, np.nan),
            "selected": np.isin(every, evaluated.weights["columns"]),
            "folds_selected": sum(np.isin(every, weights["columns"]).astype(int) for weights in folds),
        }
    ).sort_values("rank", kind="stable", ignore_index=True)
    best = table.head(min(SHOWN, passed.sum()))
    shown = pd.DataFrame(
        {
            "Rank": best["rank"],
            "Descriptor": best["descriptor"],
            "η" if data.classes else "r": best["correlation"],
            "p": ["< 0.001" if p < 0.001 else decimal(p, 3) for p in best["p"]],
            "Selected": best["selected"],
            "Folds that selected it": [f"{number} of {len(folds)}" for number in best["folds_selected"]],
        }
    )
    reasons = table["screened_out"][table["screened_out"] != ""].value_counts()
    screened = " and ".join(f"{number} as {reason}" for reason, number in reasons.items()) or "none"
    text = (
        f"Of {count(len(table), 'descriptor')}, screening removed {screened}. The stored model selected "
        f"{table['selected'].sum()} of the {passed.sum()} that were ranked. Each p is for ranking only: it treats "
        "clips as independent, and is not corrected for the number of descriptors."
    )
    caption = "The best-ranked descriptors, on all the clips. The rest are in tables/descriptor_ranking.csv."
    found.tables["descriptor_ranking"] = table
    found.sections.append(Section("Screening, ranking and selection", [Text(text), Table(caption, shown)]))


def _add_equation(found: Study, method: StepwiseRegression, evaluated: Evaluated) -> None:
    weights = evaluated.weights if method == evaluated.method else method.fit(evaluated.data.without(), evaluated.seed)
    intercept, terms = method.equation(weights)
    table = pd.DataFrame([("intercept", intercept, np.nan), *terms], columns=["term", "coefficient", "beta"])
    coefficients = [f"{value:z.4g}".replace("-", "−") for value in table["coefficient"]]
    shown = pd.DataFrame({"Term": table["term"], "Coefficient": coefficients, "Standardised (β)": table["beta"]})
    text = (
        "The prediction is the intercept plus each coefficient times its descriptor, in that descriptor’s own unit. "
        "Descriptors that correlate can stand in for one another, so other clips may give other terms. No p is given, "
        "as selection makes it too small."
    )
    caption = "The equation on all the clips, with its terms in their order of entry."
    found.tables["stepwise_equation"] = table
    found.sections.append(Section("Stepwise equation", [Text(text), Table(caption, shown, "stepwise_equation")]))
