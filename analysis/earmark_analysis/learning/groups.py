"""Which clips must stay together."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import are_values, listed

MIN_GROUPS_WITH_VALUES = 3


def link_groups(keys: Sequence[Iterable[Hashable]]) -> np.ndarray:
    """Number the clips' groups from 0. Clips that share a key, directly or through other clips, get one number."""
    first_with: dict[Hashable, int] = {}
    links = [(clip, first_with.setdefault(key, clip)) for clip, own in enumerate(keys) for key in own]
    clips, partners = np.array(links, dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), (clips, partners)), shape=(len(keys), len(keys)))
    return connected_components(graph, directed=False)[1]


def check_groups(labels: Sequence[str | float], groups: np.ndarray) -> None:
    """Raise `InputError` unless each class is in two groups, one to learn from while the other is held out."""
    count = len(set(groups.tolist()))
    if are_values(labels):
        if count < MIN_GROUPS_WITH_VALUES:
            raise InputError(
                f"There are too few independent groups to evaluate a model: the {len(labels)} clips form {count}, and "
                f"{MIN_GROUPS_WITH_VALUES} are needed. Add clips from other recordings, or group by something finer."
            )
        return
    homes: dict[str, set[int]] = {}
    for label, group in zip(labels, groups.tolist(), strict=True):
        homes.setdefault(str(label), set()).add(group)
    confined = [f"'{label}'" for label, own in sorted(homes.items()) if len(own) < 2]
    if not confined:
        return
    found = (
        f"all {len(labels)} clips are linked into one group"
        if count == 1
        else f"the {len(labels)} clips form {count} groups, and every clip of {listed(confined)} is in a single one"
    )
    raise InputError(
        "There are too few independent groups to evaluate a model. Clips that share a recording, a group or their "
        f"audio must stay on one side of every split, and {found}. Each class needs at least two groups: add clips "
        "from other recordings, or group by something finer, such as the note."
    )
