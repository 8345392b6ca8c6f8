"""Study files as people type them."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.errors import InputError
from earmark_studies.exchange import study_file
from earmark_studies.exchange.importing import import_study
from earmark_studies.kinds import all_kinds
from earmark_studies.models import Clip, ClipSet, Project, Run, Stimulus, Study
from tests import sounds
from tests.sounds import rating, tone, tones

HEAD = "title: Test\nclips: audio\n"
BLEND = "{name: blend, min: 1, max: 3}"


def parse(text, encoding="utf-8"):
    return study_file.parse(text.encode(encoding), "study.yaml")


def part(text):
    return parse(f"{HEAD}parts:\n  - {{{text}}}").definition.parts[0].settings


@pytest.mark.parametrize(
    ("short", "full"),
    [
        (f"kind: Rating, questions: {BLEND}", f"kind: rating, questions: [{BLEND}]"),
        (
            f"kind: rating, questions: [{BLEND}], trials: all, order: random, plays: , familiarization: 2",
            f"kind: rating, questions: [{BLEND}], familiarisation: 2",
        ),
        (
            "kind: rating, questions: [{name: q, prompt: , min: -1, max: 1, labels: [Bad, Fair, {en: Good}]}]",
            "kind: rating, questions: [{name: q, min: -1, max: 1, labels: {-1: Bad, 0: Fair, 1: {en: Good}}}]",
        ),
        (
            "kind: rating, questions: [{name: q, min: 0, max: 10, labels: [Poor, Good]}]",
            "kind: rating, questions: [{name: q, min: 0, max: 10, labels: {0: Poor, 10: Good}}]",
        ),
        ("kind: categories, terms: [bright]", "kind: categories, questions: [{name: bright, min: 1, max: 9}]"),
        (
            "kind: choice, questions: [{name: q}], choices: [yes, no, 1.10, 007]",
            "kind: choice, questions: [{name: q, options: ['yes', 'no', '1.10', '007']}]",
        ),
        (
            "kind: choice, questions: [{name: q, choices: {a, b}}]",
            "kind: choice, questions: [{name: q, options: [{value: a}, {value: b}]}]",
        ),
        (
            "kind: terms, questions: [{name: q, prompt: Which, options: [dark, warm]}]",
            "kind: terms, name: q, prompt: Which, terms: [dark, warm]",
        ),
        ("kind: matching, questions: [{name: q, prompt: Match}]", "kind: matching, name: q, prompt: Match"),
        ("kind: questionnaire, questions: [hearing]", "kind: questionnaire, ready: hearing"),
        (
            "kind: questionnaire, questions: [{name: age, min: 18}, {name: notes}]",
            "kind: questionnaire, questions: [{name: age, type: number, min: 18}, {name: notes, type: text}]",
        ),
    ],
)
def test_short_forms_mean_the_full_ones(short, full):
    settings = part(short)
    assert settings == part(full)
    assert type(settings).model_validate(settings.stored()) == settings


def test_parts_can_share_keys_through_anchors():
    text = f"parts:\n- &first {{kind: rating, plays: 2, questions: [{BLEND}]}}\n- {{<<: *first, plays: 3}}"
    assert [entry.settings.plays for entry in parse(HEAD + text).definition.parts] == [2, 3]


def test_no_consent_is_no_consent_step():
    settings = parse(f"{HEAD}consent: no\nlanguage: zh\npreset: blend").definition.settings
    assert (settings.consent, settings.languages) == ("", ["zh"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_editors_encoding_and_line_ends(encoding):
    text = "title: Hörversuch für Bläser\r\nclips: audio\r\npreset: blend\r\n"
    assert parse(text, encoding).heading.title == "Hörversuch für Bläser"


RATING = f"{HEAD}parts:\n  - kind: rating\n    questions: [{BLEND}]\n"
BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (RATING + "titel: x", "study.yaml: “titel” is not a known key. Did you mean “title”? The valid keys are: acc"),
        (RATING + "quotas:", "“quotas” is not a known key"),
        (RATING + "    blocksize: 2", "part 1: “blocksize” is not a known key. Did you mean “block_size”?"),
        (RATING + "prepare: {normalise: 1}", "prepare: “normalise” is not a known key. The valid keys are: bit_depth"),
        (RATING.replace("max:", "maximum:"), "part 1, questions 1: “maximum” is not a known key"),
        (RATING.replace("min:", "prompt: Well, does it blend, min:"), "put quotation marks around that text"),
        (RATING.replace("rating", "ranking"), "The kinds are: categories, choice"),
        (RATING.replace("kind: rating", "type: rating"), "part 1 needs the key “kind”"),
        (RATING.replace("max: 3", "max: 1"), "(min) must be under the highest"),
        (RATING.replace("max: 3", "max: nan"), "questions 1, max: should be a finite number"),
        (RATING.replace("max: 3", "max: 5, labels: [a, b, c]"), "one for each point"),
        (RATING.replace(BLEND, f"{BLEND}, {BLEND}"), "the question “blend” twice"),
        (RATING.replace("title: Test", ""), "title: is needed"),
        (RATING.replace("clips: audio", ""), "part 1 has no clips"),
        (RATING + "    plays: three", "part 1, plays: should be a whole number (it is “three”)"),
        (RATING + "    cut: 6,5", "cut: should be a number, such as 6.5"),
        (RATING + "    cut: 6.5", "outside the scale"),
        (RATING + "    plays: 1\n    plays: 2", "line 7: “plays” is given twice"),
        (RATING + "\tplays: 1", "line 6"),
        (RATING + "instructions: Listen: then rate", "line 6"),
        (RATING + 'instructions: "\\ud800"', "instructions: should be text"),
        (RATING + "consent: true", "write the text that listeners agree to"),
        (RATING.replace("clips: ", "clips:\xa0"), "no-break spaces"),
        (RATING + "slug: my study", "slug: may hold only letters"),
        (RATING + "status: live", "'draft', 'open' or 'closed'"),
        (RATING + "format: 2", "from a newer Earmark"),
        (RATING + "preset: blend", "either “parts” or “preset”"),
        (RATING + "thanks: !!python/name:os.getcwd", "line 6"),
        (RATING + "thanks: !!bool maybe", "not a study file"),
        (RATING + "thanks: " + "[" * 999, "nested over 20 deep"),
        (RATING + "thanks: &a [*a]", "the limit for a study file"),
        (BOMB, "the limit for a study file"),
        (HEAD + "parts: [{kind: terms, questions: [a, b]}]", "asks one question"),
        ("", "not a study file"),
        ("clip,truth\na.wav,real", "not a study file"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named_with_its_place(text, said):
    with pytest.raises(InputError, match=r"^study\.yaml") as raised:
        parse(text)
    assert said in str(raised.value)


KEYS = st.sampled_from(["name", "min", "max", "step", "labels", "options", "type", "value", "label", "en", "where", 1])
VALUES = st.recursive(
    st.sampled_from([None, 0, 1, 3, "", "a", "1", "nan", "all", "text", "hearing"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)


@pytest.mark.parametrize("kind", all_kinds())
@settings(max_examples=60, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_value_of_any_key_gives_settings_or_a_message(kind, data):
    keys = st.sampled_from([*all_kinds()[kind].settings.model_fields, "options", "kind", "clips"])
    typed = {"kind": kind} | data.draw(st.fixed_dictionaries({}, optional={"questions": VALUES}))
    typed |= data.draw(st.dictionaries(keys, VALUES, max_size=2))
    try:
        assert parse(HEAD + yaml.safe_dump({"parts": [typed]})).definition.parts[0].kind == kind
    except InputError as error:
        assert str(error).startswith("study.yaml, part")


def imported(folder, *parts, **keys):
    notes = []
    study = import_study(sounds.study_file(folder, "test", *parts, **keys), Project.default(), warn=notes.append)
    return study, notes


def test_a_table_names_clips_by_path_or_name_in_its_own_order(site, tmp_path):
    for name in ("real/b.wav", "fake/a.wav", "unused.wav"):
        tone(tmp_path / "audio" / name, 300 + len(name) + ord(name[0]))
    (tmp_path / "audio" / "list.csv").write_text("Clip;truth\nreal\\b.wav;real\na;synthetic\n")
    imported(tmp_path, clips="audio/list.csv")
    found = list(Stimulus.objects.values_list("name", "attributes"))
    assert found == [("real/b.wav", {"truth": "real"}), ("a", {"truth": "synthetic"})]


def test_odd_files_are_named_and_the_others_go_on(site, tmp_path):
    audio = tones(tmp_path / "audio", 2, 1)
    tone(audio / "zeros.wav", level=0, seconds=1)
    tone(audio / "click.wav", seconds=0.01)
    tone(audio / "note.wav", seconds=0.2)
    (audio / "broken.wav").write_bytes(b"RIFF")
    (audio / "clips.csv").write_text("clip,x\nclip0.wav,1\nzeros.wav,2\nlost.wav,3\n")
    study, notes = imported(tmp_path, prepare={"loudness": -23})
    assert study.status == "open"
    for name in ("zeros.wav", "click.wav", "note.wav", "broken.wav", "lost.wav"):
        assert sum(name in note for note in notes) == 1, name
    stimuli = {stimulus.name: stimulus for stimulus in Stimulus.objects.all()}
    assert {"clip0.wav", "clip1.wav", "note.wav"} <= set(stimuli) and "zeros.wav" not in stimuli
    assert all(abs(stimulus.gain_db) < 20 for stimulus in stimuli.values())


@pytest.mark.parametrize(
    ("parts", "keys", "said"),
    [
        ([], {"clips": "nowhere"}, "test.yaml, clips: there is no folder or table at"),
        ([], {"clips": "~nobody-at-all/audio"}, "there is no folder or table at"),
        ([], {"clips": "audio/clip0.wav"}, "Give a folder of audio or a clips table"),
        ([], {"clips": "missing.csv"}, "missing.csv: no file, or more than one, is named lost.wav (line 3)"),
        ([rating(), rating(clips="empty")], {}, "empty holds no audio"),
        ([rating(trials=9)], {}, "test.yaml: Part 1: Each listener should get 9 clips"),
        ([], {"prepare": {"start": 60}}, "No clip could be prepared"),
        ([], {"preset": "pluck"}, "needs the clip attribute “pluck”"),
        ([], {"preset": "piano"}, "needs one clip of"),
        ([], {"preset": "instrument"}, "The clips' “instrument”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_import_leaves_nothing(site, tmp_path, parts, keys, said):
    tones(tmp_path / "audio", 4, piano="aabb", register=["low", "high"], instrument=["a|b", "c"])
    (tmp_path / "empty").mkdir()
    (tmp_path / "missing.csv").write_text("clip\naudio/clip0.wav\nlost.wav\n")
    with pytest.raises(InputError) as raised:
        imported(tmp_path, *parts, **keys)
    assert said in str(raised.value)
    assert [model.objects.count() for model in (Study, ClipSet, Clip, Run)] == [0] * 4
    assert [path for path in site.rglob("*") if path.is_file()] == []


def test_a_failed_import_spares_the_audio_of_other_studies(site, tmp_path):
    tones(tmp_path / "audio", 3)
    imported(tmp_path)
    before = set(site.rglob("*"))
    with pytest.raises(InputError, match="slug “test” already"):
        imported(tmp_path)
    with pytest.raises(InputError, match="only 3"):
        import_study(sounds.study_file(tmp_path, "other", rating(trials=9)), Project.default())
    assert set(site.rglob("*")) == before
