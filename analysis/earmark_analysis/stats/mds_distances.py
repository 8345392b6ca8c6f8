"""Distances between clips from their ratings on terms, as input to multidimensional scaling."""

import numpy as np
import pandas as pd


def profile_distances(profiles: pd.DataFrame, fewest_terms: int = 1) -> pd.DataFrame:
    """`listener, clip, other, value` from a table with a column for each term, indexed by listener and clip.

    The value is the root mean square difference over the terms on which the listener rated both clips. That is the
    Euclidean distance up to a constant, and needs no missing rating filled in. Pairs that share fewer than
    `fewest_terms` terms are left out.
    """
    parts = []
    for listener, rows in profiles.groupby(level="listener"):
        first, second = np.triu_indices(len(rows), 1)
        squares, shared = np.zeros((2, len(first)))
        for ratings in rows.to_numpy(dtype=float).T:
            gaps = (ratings[first] - ratings[second]) ** 2
            squares += np.nan_to_num(gaps)
            shared += ~np.isnan(gaps)
        clips, usable = rows.index.get_level_values("clip"), shared >= fewest_terms
        pairs = {"listener": listener, "clip": clips[first[usable]], "other": clips[second[usable]]}
        parts.append(pd.DataFrame(pairs | {"value": np.sqrt(squares[usable] / shared[usable])}))
    return pd.concat(parts, ignore_index=True)
