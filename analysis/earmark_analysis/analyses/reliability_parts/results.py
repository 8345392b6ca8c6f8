"""The reliability of one question's ratings."""

from dataclasses import dataclass

import pandas as pd

from earmark_analysis.stats.cronbach import alpha_without_each, cronbach_alpha, finished_listeners
from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.icc import intraclass_correlations, of_mean
from earmark_analysis.stats.krippendorff import krippendorff_alpha
from earmark_analysis.stats.panel_size import PanelSize, panel_size


@dataclass(frozen=True)
class QuestionReliability:
    """`estimates` is keyed by the names of the statistics in the table `reliability`.

    `finishers` holds the scores of those who rated nearly everything, and `alpha_of_finishers` their alpha, only where
    alpha is undefined because others stopped early. `without` is alpha without each listener; empty if it has none.
    """

    name: str
    scores: pd.DataFrame
    estimates: dict[str, Estimate]
    finishers: pd.DataFrame | None
    alpha_of_finishers: Estimate
    without: pd.Series
    size: PanelSize

    @property
    def alpha(self) -> Estimate:
        return self.estimates["cronbach_alpha"]

    @property
    def complete(self) -> bool:
        return len(self.scores) == self.scores["clip"].nunique() * self.scores["listener"].nunique()

    @property
    def basis(self) -> str:
        """The statistic that best describes the clips' means in this design."""
        return _basis(self.estimates)


def question_reliability(name: str, scores: pd.DataFrame, target: float) -> QuestionReliability:
    alpha = cronbach_alpha(scores)
    estimates = {
        "cronbach_alpha": alpha,
        **intraclass_correlations(scores),
        "krippendorff_alpha": krippendorff_alpha(scores),
    }
    finishers = None if alpha.defined else finished_listeners(scores)
    of_finishers = Estimate() if finishers is None else cronbach_alpha(finishers)
    if alpha.defined:
        single = of_mean(alpha, 1 / scores["listener"].nunique())
    else:
        single = estimates[_basis(estimates).removesuffix("k")]
    return QuestionReliability(
        name=name,
        scores=scores,
        estimates=estimates,
        finishers=finishers if of_finishers.defined else None,
        alpha_of_finishers=of_finishers,
        without=alpha_without_each(scores).dropna() if alpha.defined else pd.Series(dtype=float),
        size=panel_size(single, target, scores, same_panel=alpha.defined),
    )


def _basis(estimates: dict[str, Estimate]) -> str:
    # Where clips have different listeners, those listeners' biases are part of the error of a mean.
    return next((name for name in ("cronbach_alpha", "icc2k") if estimates[name].defined), "icc1k")
