"""Each preset against its paper's procedure, each kind's simulated listener, and the audio that is prepared."""

import io
from collections import Counter, defaultdict
from statistics import correlation, fmean

import numpy as np
import pyloudnorm
import pytest
import soundfile

from earmark_studies import checks
from earmark_studies.kinds import all_kinds, all_presets
from earmark_studies.listening.simulate import simulate
from earmark_studies.models import Session, Stimulus
from tests.shared_data import DATA, needs_data
from tests.sounds import rating, tone
from tests.studies.listeners import PARTS, Visitor, call, rows


def heard(url):
    return soundfile.read(io.BytesIO(call("GET", url).content), always_2d=True)


def by_part(visitor):
    found = defaultdict(list)
    for trial, clip in zip([trial for trial in visitor.trials if trial["audio"]], visitor.clips(), strict=True):
        found[trial["part"]].append(clip.attributes)
    return list(found.values())


def test_with_nothing_chosen_every_sample_stays_as_it_was(make, tmp_path):
    tone(tmp_path / "audio" / "loud.wav", seconds=0.31, level=0.999, channels=2)
    tone(tmp_path / "audio" / "quiet.wav", seconds=1.07, level=0.001)
    visitor = Visitor(make(clips="../audio"))
    for trial, name in zip(visitor.trials, visitor.names(), strict=True):
        samples, rate = heard(trial["audio"][0])
        assert rate == 44_100
        assert np.array_equal(samples, soundfile.read(tmp_path / "audio" / name, always_2d=True)[0])


def test_clips_of_two_rates_keep_their_pitch_level_and_length(make, tmp_path):
    tone(tmp_path / "audio" / "a.wav", 1000, 1, 44_100, channels=2)
    tone(tmp_path / "audio" / "b.wav", 1000, 1, 96_000)
    study = make(clips="../audio")
    assert "96,000 Hz" in study.preparation_notes[0]
    for trial in Visitor(study).trials:
        samples, rate = heard(trial["audio"][0])
        assert (rate, len(samples), np.abs(np.fft.rfft(samples[:, 0])).argmax()) == (96_000, 96_000, 1000)
        assert samples.std() == pytest.approx(0.25 / 2**0.5, rel=0.002)


def test_blend(make, tmp_path):
    for number in range(12):
        tone(tmp_path / "audio" / f"{number}.wav", 100 + 100 * number, 0.6, 48_000, channels=2)
    visitor = Visitor(make(preset="blend", clips="../audio"))
    [part] = visitor.state["parts"]
    [question] = part["questions"]
    assert (question["min"], question["max"], part["plays"], len(part["familiarisation"])) == (0, 10, 3, 3)
    assert [trial["block"] for trial in visitor.trials] == [1] * 10 + [2] * 2
    sounds = {name: heard(t["audio"][0]) for name, t in zip(visitor.names(), visitor.trials, strict=True)}
    assert {(samples.shape, rate) for samples, rate in sounds.values()} == {((26_460, 1), 44_100)}
    rumble, note = sounds["0.wav"][0], sounds["1.wav"][0]
    assert rumble.std() < 0.05 * note.std() and abs(note).max() == pytest.approx(0.25, rel=0.1)
    assert max(abs(note[:20]).max(), abs(note[-20:]).max()) < 0.005


def test_timbre_pairs(make):
    study = make(preset="timbre_pairs", count=4, seconds=0.5)
    visitor = Visitor(study)
    [part] = visitor.state["parts"]
    pairs = [f"{q['term']['zh']}–{q['opposite']['zh']}" for q in part["questions"]]
    assert pairs == ["明亮–暗淡", "干瘪–柔和", "尖锐–浑厚", "粗糙–纯净", "嘶哑–协和"]
    assert {(q["min"], q["max"]) for q in part["questions"]} == {(1, 9)}
    assert [part[key] for key in ("plays", "gap", "break_after", "break_seconds")] == [2, 5, 30, 900]
    assert sorted(part["familiarisation"]) == sorted({trial["audio"][0] for trial in visitor.trials})
    assert sorted(Counter((trial["block"], trial["question"]) for trial in visitor.trials).values()) == [4] * 5
    assert study.parts.get().design.exclude_distant == 2
    for url in part["familiarisation"]:
        samples, rate = heard(url)
        both_ears = np.tile(samples, 2)
        assert pyloudnorm.Meter(rate).integrated_loudness(both_ears) == pytest.approx(-23, abs=0.1)


def test_timbre_space_and_terms(make):
    study = make(preset="timbre_space", count=3)
    assert len(Visitor(study).finish(plays=2).trials) == 3
    assert Counter(row["clip"] for row in rows(study)) == {f"clip{number}.wav": 16 for number in range(3)}
    [part] = Visitor(make(preset="timbre_terms", count=3)).state["parts"]
    labels = {term["value"]: term["label"] for term in part["terms"]}
    assert len(labels) == 32 and labels["silvery"] == {"en": "Silvery", "zh": "清脆"}
    assert {row["question"] for row in rows(study)} < set(labels)


def test_hundreds_of_terms_give_a_row_for_each_marked_and_one_for_none(make):
    study = make({"kind": "terms", "terms": [f"词{number}" for number in range(329)]}, count=2)
    visitor = Visitor(study)
    visitor.answer(visitor.trials[0], {"terms": ["词328", "词5"]})
    visitor.answer(visitor.trials[1], {"terms": []})
    assert [(row["trial"], row["value"]) for row in rows(study)] == [(1, "词5"), (1, "词328"), (2, "")]


def test_loudness_balance(make, tmp_path):
    for name, level in (("quiet", 0.05), ("middle", 0.1), ("loud", 0.4)):
        tone(tmp_path / "audio" / f"{name}.wav", seconds=0.5, level=level)
    study = make(preset="loudness_balance", clips="../audio")
    trials = [trial for _ in range(8) for trial in Visitor(study).trials]
    assert len({trial["audio"][1] for trial in trials}) == 1 and len({trial["start"] for trial in trials}) > 4
    assert all(trial["low"] <= trial["start"] <= trial["high"] for trial in trials)
    simulate(study, 10)
    found = rows(study, simulated=True)
    assert {row["reference"] for row in found} == {"middle.wav"}
    for name, gain in (("quiet.wav", 6), ("loud.wav", -12)):
        assert fmean(row["value"] for row in found if row["clip"] == name) == pytest.approx(gain, abs=4)


def check_pianos(study, count):
    visitor = Visitor(study).finish()
    [part] = visitor.state["parts"]
    assert [(q["name"], q["min"], q["max"], len(q["labels"])) for q in part["questions"]] == [
        (name, 1, 5, 5) for name in ("low", "middle", "high", "overall")
    ]
    assert [len(set(trial["audio"])) for trial in visitor.trials] == [4] * count
    stimuli = {stimulus.name: stimulus for stimulus in Stimulus.objects.all()}
    stored = rows(study)
    for first in range(0, 4 * count, 4):
        low, middle, high, whole = clips = [stimuli[row["clip"]] for row in stored[first : first + 4]]
        assert [clip.attributes["register"][:3] for clip in clips] == ["low", "mid", "hig", "all"]
        assert {clip.attributes["piano"] for clip in clips} == {whole.name}
        assert whole.duration == pytest.approx(low.duration + middle.duration + high.duration + 2 * 0.15, abs=0.01)
        assert whole.name not in str(visitor.state)


def test_piano(make):
    attributes = {"piano": ["upright"] * 6 + ["grand"] * 6, "register": ["low", "middle", "high"]}
    check_pianos(make(preset="piano", count=12, attributes=attributes), 2)


@needs_data
def test_piano_on_real_notes(make):
    check_pianos(make(preset="piano", clips=str(DATA / "audio" / "pianos")), 6)


def test_real_or_synthesised_with_techniques_and_plucks(make):
    plucks = [pluck for pluck in ("gou", "tuo", "mo", "da") for _ in range(21)]
    attributes = {"truth": ["real", "synthetic"], "technique": ["basic", "glissando", "tremolo"], "pluck": plucks}
    study = make(preset="real_or_synthesised", count=84, attributes=attributes)
    player, novice = Visitor(study), Visitor(study)
    player.answer(player.trials[0], {"experience": "player"})
    novice.answer(novice.trials[0], {"experience": "none"})
    assert [visitor.reload()["total"] for visitor in (player, novice)] == [1 + 20 + 30 + 80, 1 + 20 + 30]
    first, second, third = by_part(player)
    assert Counter(clip["truth"] for clip in first) == {"real": 10, "synthetic": 10}
    assert sorted(Counter((clip["technique"], clip["truth"]) for clip in second).values()) == [5] * 6
    assert Counter(clip["pluck"] for clip in third) == dict.fromkeys(plucks, 20)


@needs_data
def test_real_or_synthesised_on_real_notes(make):
    study = make(preset="real_or_synthesised", clips=str(DATA / "audio" / "real_synth" / "clips.csv"))
    visitors = [Visitor(study) for _ in range(3)]
    for visitor in visitors:
        assert Counter(clip.attributes["truth"] for clip in visitor.clips()) == {"real": 10, "synthetic": 10}
    assert len({name for visitor in visitors for name in visitor.names()}) == 60


@pytest.mark.parametrize(("preset", "count", "each"), [("pluck", 12, 3), ("instrument", 28, 5)])
def test_naming(make, preset, count, each):
    values = ["da", "gou", "mo", "tuo"]
    visitor = Visitor(make(preset=preset, count=count, attributes={preset: values}))
    assert [option["value"] for option in visitor.state["parts"][0]["questions"][0]["options"]] == values
    assert Counter(clip.attributes[preset] for clip in visitor.clips()) == dict.fromkeys(values, each)


@pytest.mark.parametrize("name", all_presets())
def test_every_preset_is_in_both_languages(name):
    clips = [dict.fromkeys(("truth", "pluck", "instrument"), value) for value in ("real", "synthetic")]
    definition = all_presets()[name].build(clips)
    texts = list(checks._texts([definition.settings.stored(), *(part.settings.stored() for part in definition.parts)]))
    assert len(texts) > 1 and all(set(text) == {"en", "zh"} for text in texts)


def test_simulated_listeners_recover_what_was_planted_in_every_kind(make):
    assert set(PARTS) == set(all_kinds())
    planted = [0.05, 0.25, 0.45, 0.65, 0.85, 0.95]
    attributes = {f"simulated_{name}": planted for name in ("blend", "bright", "origin", "dark", "gain")}
    study = make(*PARTS.values(), attributes=attributes | {"truth": ["real", "synthetic"]})
    simulate(study, 24, seed=1)
    stored = rows(study, simulated=True)
    assert rows(study) == [] and all(row["simulated"] and row["finished"] and not row["too_fast"] for row in stored)
    assert len({row["training"] for row in stored}) == 4
    for question in ("blend", "bright", "origin", "terms", "gain"):
        scores = defaultdict(float)
        for row in stored:
            if row["question"] == question:
                score = {"origin": row["correct"], "terms": row["value"] == "dark"}.get(question, row["value"])
                scores[planted[int(row["clip"][4])]] += score
        assert correlation(list(scores), list(scores.values())) > 0.8, question


def test_a_simulation_follows_its_seed_and_a_stopped_one_leaves_nobody(make):
    study = make(rating(trials=3))

    def simulated(seed):
        simulate(study, 3, seed)
        return [(row["listener"], row["clip"], row["value"]) for row in rows(study, simulated=True)]

    assert simulated(1) == simulated(1) != simulated(2)

    def stop(done, step):
        if done > 0.5:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        simulate(study, 3, progress=stop)
    assert not Session.objects.exists()


def test_letter_case_in_a_clips_table_makes_no_new_class(make):
    visitor = Visitor(
        make(preset="instrument", count=8, attributes={"instrument": ["Cello", "flute", "cello", "FLUTE"]})
    )
    assert [option["value"] for option in visitor.state["parts"][0]["questions"][0]["options"]] == ["Cello", "flute"]
    assert len(visitor.trials) == 8
    study = make(PARTS["choice"], count=2, attributes={"Truth": ["Real", "synthetic"]})
    Visitor(study).finish()
    assert {(row["truth"], row["correct"]) for row in rows(study)} == {("real", True), ("synthetic", False)}
