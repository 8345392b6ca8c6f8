"""Orders and samples, without a database."""

from collections import Counter
from itertools import pairwise, permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from earmark_analysis.errors import InputError
from earmark_studies import ordering
from earmark_studies.catalogue import Catalogue, PartPlan
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds import get_kind
from earmark_studies.kinds.base import Audio
from earmark_studies.listening import trials
from tests.sounds import rating
from tests.studies.listeners import PARTS

quick = settings(max_examples=120, deadline=None, derandomize=True)


def plan(part, count, groups=2):
    kind = get_kind(part["kind"])
    clips = [Audio(n, f"c{n}", {"group": str(n % groups)}, "", 1.0, str(n), -20.0 - n) for n in range(count)]
    design = kind.settings.model_validate({key: value for key, value in part.items() if key != "kind"})
    return PartPlan(1, 1, kind, design, "seed", clips, [])


def drawn(part, seed, start=0):
    """The trials as they are read back, a page at a time."""
    catalogue = Catalogue(StudySettings(), {1: part}, {clip.id: clip for clip in part.clips})
    entries = trials.draw(part, {}, seed, Random(seed), start)
    cuts = [0, *range(-start % trials.PAGE_SIZE, len(entries), trials.PAGE_SIZE), len(entries)]
    return [trial for a, b in pairwise(cuts) for trial in trials.expand(catalogue, entries[a:b])]


@quick
@given(st.integers(2, 25), st.integers(0, 3))
def test_a_williams_square_balances_positions_and_neighbours(size, turn):
    copies = 1 + size % 2
    square = [ordering.williams_row(size, turn * copies * size + row) for row in range(copies * size)]
    assert all(sorted(row) == list(range(size)) for row in square)
    assert all(sorted(column) == list(range(size)) for column in zip(*square[:size], strict=True))
    neighbours = Counter(pair for row in square for pair in pairwise(row))
    assert neighbours == dict.fromkeys(permutations(range(size), 2), copies)


def test_no_equal_neighbours_in_aabbcc_and_every_such_order_comes():
    random = Random(0)
    seen = Counter("".join(ordering.shuffle_apart("AABBCC", str, random)) for _ in range(10_000))
    assert set(seen) == {"".join(p) for p in permutations("AABBCC") if all(a != b for a, b in pairwise(p))}


def test_aaa_is_an_error():
    with pytest.raises(InputError, match="3 of 3 clips are alike"):
        ordering.shuffle_apart("AAA", str, Random(0))


@quick
@given(st.text("ABCD", min_size=1, max_size=30), st.integers())
def test_clips_are_kept_apart_whenever_that_can_be_done(letters, seed):
    if 2 * max(Counter(letters).values()) > len(letters) + 1:
        with pytest.raises(InputError):
            ordering.shuffle_apart(letters, str, Random(seed))
    else:
        order = ordering.shuffle_apart(letters, str, Random(seed))
        assert sorted(order) == sorted(letters) and all(a != b for a, b in pairwise(order))


@pytest.mark.parametrize("more", [{}, {"repeats": 2}, {"separate_by": "group"}, {"trials": 3}], ids=str)
@pytest.mark.parametrize("kind", [kind for kind in PARTS if kind != "questionnaire"])
def test_each_clip_takes_each_position_about_equally_and_practice_stays_first(kind, more):
    part = plan(PARTS[kind] | {"practice": 1} | more, 9, groups=9)
    sessions = [drawn(part, seed) for seed in range(400)]
    assert all(session[0].role == "practice" and session[0].item == sessions[0][0].item for session in sessions)
    assert all(trial.role != "practice" for session in sessions for trial in session[1:])
    counts = Counter((at, trial.item) for session in sessions for at, trial in enumerate(session[1:]))
    assert len(counts) == (part.size - 1) * len(part.items)
    assert chisquare(list(counts.values())).pvalue > 0.001


@quick
@given(
    st.fixed_dictionaries(
        {"order": st.sampled_from(["shuffled", "fixed", "williams"])},
        optional={
            "trials": st.integers(1, 30) | st.just(210),
            "repeats": st.integers(0, 5),
            "practice": st.integers(0, 3),
            "block_size": st.integers(1, 12),
            "separate_by": st.just("group"),
            "balance_by": st.just("group"),
        },
    ),
    st.integers(1, 30) | st.just(450),
    st.integers(1, 5),
    st.integers(0, 400),
)
def test_a_design_that_passes_the_check_can_always_be_drawn(more, count, groups, start):
    if "separate_by" in more:
        more["order"] = "shuffled"
    if "balance_by" in more:
        more.setdefault("trials", count)
    part = plan(rating(**more), count, groups)
    try:
        part.seconds()
    except InputError:
        return
    for seed in range(3):
        session = drawn(part, seed, start)
        tests = [trial for trial in session if trial.role == "test"]
        played = session[more.get("practice", 0) :]
        assert len(session) == part.size
        assert all(trial.item == f"c{trial.audio[0]}" for trial in session)
        assert len({trial.item for trial in tests}) == len(tests) == more.get("trials", count)
        assert [t.block for t in played] == [1 + at // more.get("block_size", 999) for at in range(len(played))]
        assert all(a.item != b.item for a, b in pairwise(played))
        for at, trial in enumerate(played):
            assert (trial.role == "repeat") == (trial.item in [earlier.item for earlier in played[:at]])
        if "separate_by" in more:
            assert all(a.audio[0] % groups != b.audio[0] % groups for a, b in pairwise(played))
        if "balance_by" in more:
            shares = [sum(t.audio[0] % groups == group for t in tests) for group in range(min(groups, count))]
            assert max(shares) - min(shares) <= 1


@quick
@given(st.lists(st.integers(0, 4), min_size=1, max_size=30), st.integers(1, 30), st.integers())
def test_a_sample_is_the_least_covered_items(loads, count, seed):
    part, count = plan(rating(), len(loads)), min(count, len(loads))
    by_key = {f"c{n}": load for n, load in enumerate(loads) if load}
    chosen = [item.audio[0].id for item in ordering.sample(part.strata, count, by_key, Random(seed))]
    assert chosen == sorted(set(chosen))
    assert sorted(loads[n] for n in chosen) == sorted(loads)[:count]


def test_the_fixed_order_is_that_of_the_clips():
    assert [trial.item for trial in drawn(plan(rating(order="fixed"), 12), 5)] == [f"c{n}" for n in range(12)]


def test_terms_in_blocks_follow_a_williams_square_too():
    terms = {"questions": list("abcd"), "layout": "one_term_per_block", "order": "williams"}
    part = plan(PARTS["categories"] | terms, 3)
    orders = [[trial.detail["question"] for trial in drawn(part, row)[::3]] for row in range(4)]
    assert Counter(pair for order in orders for pair in pairwise(order)) == Counter(permutations("abcd", 2))
