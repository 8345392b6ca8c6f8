"""Subsets and Latin squares stay even when people drop out, withdraw or start together."""

from collections import Counter
from datetime import timedelta
from itertools import pairwise, permutations
from random import Random

from django.db.models import F

from earmark_studies.listening import trials
from earmark_studies.models import Session, Tally
from tests.sounds import rating
from tests.studies.listeners import PARTS, Visitor, rows


def counts(study):
    return Counter(row["clip"] for row in rows(study) if row["role"] == "test" and row["clip"])


def an_hour_passes():
    hour = timedelta(hours=1)
    Session.objects.update(last_seen=F("last_seen") - hour, started_at=F("started_at") - hour)


def test_listeners_who_start_together_get_different_clips(make):
    study = make(rating(trials=5), count=20)
    visitors = [Visitor(study) for _ in range(12)]
    assert set(Counter(name for visitor in visitors for name in visitor.names()).values()) == {3}
    assert len({frozenset(visitor.names()) for visitor in visitors}) > 4


def test_coverage_stays_even_when_half_drop_out(make):
    study, random = make(rating(trials=6), count=24), Random(1)
    for _ in range(8):
        Visitor(study).finish(random.randrange(5))
        Visitor(study).finish()
        found = counts(study)
        assert max(found.values()) - min(found[f"clip{n}.wav"] for n in range(24)) <= 2


def test_after_a_silence_the_next_listener_gets_the_clips_that_were_left(make):
    study = make(rating(trials=4), count=8)
    gone, done = Visitor(study).finish(1), Visitor(study).finish(3)
    an_hour_passes()
    assert sorted(Visitor(study).names()) == sorted(gone.names()[1:] + done.names()[3:])
    gone.reload()
    gone.finish()
    assert sum(counts(study).values()) == 7


def test_a_balanced_sample_is_equal_for_each_listener_and_even_within_each_value(make):
    study = make(rating(trials=4, balance_by="truth"), count=12, attributes={"truth": ["real", "real", "synthetic"]})
    for _ in range(4):
        assert Counter(clip.attributes["truth"] for clip in Visitor(study).finish().clips()) == {
            "real": 2,
            "synthetic": 2,
        }
    assert counts(study) == {f"clip{n}.wav": 2 if n % 3 == 2 else 1 for n in range(12)}


def test_the_tallies_always_equal_the_answers_and_the_holds(make):
    part = rating(trials=4, repeats=1, practice=1, groups={"training": "none"})
    study, random, visitors = make(PARTS["questionnaire"], part, count=9), Random(2), []
    for _ in range(90):
        step = random.random()
        if step < 0.2 or not visitors:
            visitors.append(Visitor(study))
            visitors[-1].answer(visitors[-1].trials[0], {"training": random.choice(["none", "none", "long"])})
        elif step < 0.26:
            assert visitors.pop(random.randrange(len(visitors))).call("DELETE").status_code == 204
        elif step < 0.32:
            an_hour_passes()
        else:
            visitor = random.choice(visitors)
            visitor.reload()
            visitor.finish(2)
        held = Counter(
            trial.item
            for session in Session.objects.filter(holding=True)
            for done in [set(session.answers.values_list("position", flat=True))]
            for at, trial in trials.saved(session)
            if trial.role == "test" and trial.item and at not in done
        )
        assert Counter(dict(Tally.objects.values_list("item", "answered"))) == counts(study)
        assert Counter(dict(Tally.objects.values_list("item", "held"))) == held


def test_a_row_of_the_square_that_was_abandoned_is_given_again(make):
    study = make(rating(order="williams"), count=4)
    Visitor(study).finish(1)
    Visitor(study).call("DELETE")
    orders = [Visitor(study).finish().names() for _ in range(4)]
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert neighbours == Counter(permutations(orders[0], 2))


def test_listeners_who_start_together_get_different_rows(make):
    study = make(rating(order="williams"), count=3)
    assert len({tuple(Visitor(study).names()) for _ in range(6)}) == 6
