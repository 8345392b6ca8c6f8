"""How each listener's answers compare with everybody else's. Numbers and text choices both work."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

MIN_SHARED = 5
"""Agreement over fewer answers than this is undefined."""
FASTEST_MS = 250
"""Nobody hears a sound and judges it in less time."""
_UNLIKELY = 0.01


@dataclass(frozen=True)
class Decision:
    """The researcher's recorded decision on one listener. It overrides the plan's rules both ways."""

    keep: bool
    reason: str


def is_numeric(answers: pd.DataFrame) -> bool:
    """Whether `value` holds numbers. Otherwise each value is the name of a choice."""
    return pd.api.types.is_numeric_dtype(answers["value"])


def responses(answers: pd.DataFrame) -> pd.DataFrame:
    """`question, item, listener, feature, value`, from a table with `listener, clip, question, value`.

    An item is a clip under one question or, with `other`, a pair. Numbers are averaged over repeats and standardised
    within each question, so that questions weigh alike; their feature is the item. For choices, a feature is one option
    of an item, and the value is the share of the listener's answers to the item that chose it.
    """
    given = answers[answers["value"].notna() & answers["value"].ne("")]
    keys = [given["question"], given["clip"], *([given["other"].fillna("")] if "other" in given else [])]
    given = given[["question", "listener", "value"]].assign(item=given.groupby(keys).ngroup())
    cell = ["question", "item", "listener"]
    if not is_numeric(answers):
        given = given.assign(feature=given.groupby(["item", given["value"].astype(str)]).ngroup())
        counts = given.groupby([*cell, "feature"]).size()
        return (counts / counts.groupby(cell).transform("sum")).rename("value").reset_index()
    means = given.astype({"value": float}).sort_values("value").groupby(cell)["value"].mean().reset_index()
    values = means.groupby("question")["value"]
    standard = ((means["value"] - values.transform("mean")) / values.transform("std").clip(lower=1e-9)).fillna(0)
    return means.assign(feature=means["item"], value=standard)


def agreement_with_others(given: pd.DataFrame, *, numeric: bool) -> pd.DataFrame:
    """`shared, agreement` by listener, from the output of `responses`, over the items that somebody else answered too.

    For numbers, agreement is Pearson's r with the mean of the other listeners; a listener whose answers never vary
    follows nobody, and gets 0. For choices it is the mean share of the others who chose the same.
    """
    others = given.groupby("item")["listener"].transform("nunique") - 1
    rest = (given.groupby("feature")["value"].transform("sum") - given["value"]) / others
    rows = given.assign(rest=rest)[others > 0]
    shared = rows.groupby("listener")["item"].nunique()

    def total(values: pd.Series) -> pd.Series:
        return values.groupby(rows["listener"]).sum()

    if numeric:
        own, rest = (rows[name] - rows.groupby("listener")[name].transform("mean") for name in ("value", "rest"))
        agreement = (total(own * rest) / np.sqrt(total(own**2) * total(rest**2))).clip(-1, 1)
        agreement = agreement.where(total(own**2) > 1e-12, 0).where(total(rest**2) > 1e-12)
    else:
        agreement = total(rows["value"] * rows["rest"]) / shared
    return pd.DataFrame({"shared": shared, "agreement": agreement.where(shared >= MIN_SHARED)})


def agreement_matrix(given: pd.DataFrame, *, numeric: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each two listeners' Pearson r, or their share of equal choices, and the number of items that both answered."""
    row, names = pd.factorize(given["listener"], sort=True)
    values = sparse.csr_array((given["value"].to_numpy(), (row, pd.factorize(given["feature"])[0])))
    answered = sparse.csr_array((np.ones(len(given)), (row, pd.factorize(given["item"])[0]))).sign()
    shared, products = (answered @ answered.T).toarray(), (values @ values.T).toarray()
    with np.errstate(divide="ignore", invalid="ignore"):
        if numeric:
            sums = (values @ answered.T).toarray()
            squares = (values.power(2) @ answered.T).toarray() - sums**2 / shared
            squares[squares < 1e-9] = np.nan
            matrix = ((products - sums * sums.T / shared) / np.sqrt(squares * squares.T)).clip(-1, 1)
        else:
            matrix = products / shared
    matrix[shared < MIN_SHARED] = np.nan
    return pd.DataFrame(matrix, names, names), pd.DataFrame(shared.astype(int), names, names)


def outlying(agreement: pd.DataFrame, *, numeric: bool) -> pd.Series:
    """Which listeners lie over three SDs below the typical agreement, from the output of `agreement_with_others`.

    The SD is the larger of the listeners' own spread, from their median absolute deviation, and that of chance over so
    few answers. Agreement must also fall short of the median by 0.2, so that a slight lag in a close panel is no fault.
    """
    found = agreement.dropna()
    level, shared = found["agreement"], found["shared"]
    # On these scales, the SD of chance depends on the count alone.
    steady = np.arctanh(level.clip(-0.999, 0.999)) if numeric else np.arcsin(np.sqrt(level.clip(0, 1)))
    chance = (shared - 3) ** -0.5 if numeric else 0.5 * shared**-0.5
    lag = steady.median() - steady
    far = (lag > 3 * np.maximum(chance, 1.4826 * lag.abs().median())) & (level < level.median() - 0.2)
    return (far & (len(found) >= 3)).reindex(agreement.index, fill_value=False)


def constant_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """`listener, question, value, answers` where a listener always gave one answer, and chance hardly explains it.

    Chance is how often the others give that answer. A listener who varied on no question is judged on all at once.
    """
    given = answers[answers["value"].notna() & answers["value"].ne("")]
    runs = given.groupby(["listener", "question"])["value"].agg(value="first", answers="size", different="nunique")
    runs = runs.reset_index().join(given.groupby(["question", "value"]).size().rename("uses"), on=["question", "value"])
    by_others = given["question"].value_counts().reindex(runs["question"]).to_numpy() - runs["answers"]
    share = (runs["uses"] - runs["answers"]).clip(lower=0) / by_others.clip(lower=1)
    runs["chance"] = share.clip(upper=1) ** runs["answers"]
    alone = (runs["answers"] >= MIN_SHARED) & (runs["chance"] * given["question"].nunique() < _UNLIKELY)
    own = runs.assign(repeated=runs["answers"] - 1).groupby("listener")
    together = (own["different"].transform("max") == 1) & (own["repeated"].transform("sum") >= MIN_SHARED - 1)
    together &= own["chance"].transform("prod") < _UNLIKELY
    return runs.loc[(runs["different"] == 1) & (alone | together), ["listener", "question", "value", "answers"]]
