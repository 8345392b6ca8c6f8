"""The studies that the listener's tests take. Run as a module, it imports study files in one process, which is
several seconds quicker for each than `earmark study import`."""

import sys

from earmark.cli import main
from tests.sounds import BLEND, rating, study_file, tone, tones

SHORT = 0.05
MARKUP = "<b>bold</b> & <img src=x onerror=alert(1)> {n}"


def both(en, zh):
    return {"en": en, "zh": zh}


QUALITY = {1: both("Poor", "差"), 2: both("Fair", "一般"), 3: both("Good", "好")}
ORIGIN = {
    "name": "origin",
    "prompt": both("Real or synthesised?", "真人还是合成？"),
    "options": {"real": both("Performed", "真人"), "synthetic": both("Synthesised", "合成")},
}
PAIRS = [
    {"name": "bright", "term": both("Bright", "明亮"), "opposite": both("Dark", "暗淡")},
    {"name": "warm", "term": both("Warm", "温暖")},
]
ABOUT_YOU = [
    {"name": "player", "prompt": both("Do you play?", "您演奏乐器吗？"), "options": {"yes": "Yes", "no": "No"}},
    {"name": "styles", "type": "several_options", "options": ["folk", "jazz", "opera"], "required": False},
    {"name": "age", "prompt": both("Your age", "年龄"), "type": "number", "min": 18, "max": 99, "required": False},
    {"name": "comment", "prompt": both("Any comment?", "有何意见？"), "type": "text", "required": False},
]
ONE = {"where": {"piano": "a", "register": "low"}}
KINDS = {
    "rating": rating(
        questions=[
            BLEND | {"labels": {0: both("Very poor blend", "融合很差"), 10: both("Very good blend", "融合很好")}},
            {"name": "tilt", "prompt": both("Is it dull or sharp?", "偏暗还是偏亮？"), "min": -3, "max": 3},
            {"name": "liking", "min": 0, "max": 100, "labels": {0: "Not at all", 50: "Neutral", 100: "Very much"}},
        ],
        **ONE,
    ),
    "registers": rating(
        item_by="piano",
        where={"piano": "a"},
        questions=[
            {"name": name, "prompt": f"The {name} register", "min": 1, "max": 3, "labels": QUALITY}
            | {"where": {"register": name}}
            for name in ("low", "high")
        ],
    ),
    "categories": {"kind": "categories", "questions": PAIRS, "layout": "one_term_per_block", **ONE},
    "terms": {"kind": "terms", **ONE},
    "matching": {"kind": "matching", "reference": "clip0.wav", "where": {"piano": "a"}},
    "choice": {"kind": "choice", "questions": [ORIGIN], "practice": 1, "where": {"piano": "a"}},
    "questionnaire": {"kind": "questionnaire", "questions": ABOUT_YOU},
}


def write_all(folder):
    """Returns the study files. Each test has a study of its own wherever it counts answers by listener."""
    four = {"piano": "aabb", "register": ["low", "high"], "truth": ["real", "synthetic"]}
    tones(folder / "audio", 4, SHORT, **four)
    tones(folder / "longer", 2, 0.5)
    tones(folder / "dozen", 12, SHORT)
    tones(folder / "many", 230, 0.02)
    tone(folder / "slow" / "slow.wav", 440, 30)
    tone(folder / "mixed" / "stereo.wav", 440, 0.5, 44_100, channels=2)
    tone(folder / "mixed" / "mono.wav", 1000, 0.3, 96_000)
    tone(folder / "loud" / "reference.wav", 300, 0.5, level=0.9)
    tone(folder / "loud" / "sound.wav", 500, 3, level=0.9)
    _tagged(folder / "secret")

    def study(slug, *parts, **keys):
        return study_file(folder, slug, *parts, **keys)

    words = {
        "languages": ["en", "zh"],
        "heading": both("How sounds are heard", "声音的感知"),
        "consent": both(f"We store your answers.\n\n{MARKUP}", "我们会保存您的答案。\n\n您可以随时退出。"),
        "instructions": both("Listen with headphones.", "请戴耳机聆听。"),
        "thanks": both("That was all.", "实验到此结束。"),
        "volume_check": True,
    }
    introduced = KINDS["rating"] | {"title": "Blend", "instructions": "Rate each clip.", "familiarisation": 1}
    tour = [introduced, KINDS["registers"], KINDS["categories"] | {"break_seconds": 1}]
    tour += [KINDS[name] for name in ("terms", "matching", "choice", "questionnaire")]
    hundreds = {f"term{number}": both(f"Word {number}", f"词{number}") for number in range(300)}
    return [
        study("page-plain"),
        study("page-tour", *tour, **words),
        study("page-consent", **words),
        *(study(f"page-{name}", part) for name, part in KINDS.items()),
        study("page-hundreds", KINDS["terms"] | {"terms": hundreds}),
        study("page-groups", KINDS["questionnaire"], rating(groups={"player": "yes"}, **ONE), KINDS["terms"]),
        study("page-examples", rating(preview_all=True, order="fixed")),
        study("page-breaks", rating(block_size=1, break_seconds=600, break_after=30)),
        study("page-blocks", rating(block_size=8), clips="dozen/"),
        study("page-many", clips="many/"),
        study("page-lab", lab_mode=True),
        study("page-thrice", rating(plays=3, gap=0.3), clips="longer/"),
        study("page-once", rating(replay=False), clips="longer/"),
        study("page-slow", clips="slow/"),
        study("page-mixed", rating(order="fixed"), clips="mixed/"),
        study("page-loud", {"kind": "matching", "reference": "reference.wav"}, clips="loud/"),
        study("page-secret", {"kind": "choice", "questions": [ORIGIN | {"options": ["one", "two"]}]}, clips="secret/"),
        study("page-invited", access="invitation", consent="May we?"),
        study("page-quota", quota=1),
        study("page-closing"),
        study("page-draft", status="draft", instructions="Not public yet."),
    ]


def _tagged(folder):
    import soundfile

    samples, rate = soundfile.read(tone(folder / "fake_01.wav", seconds=SHORT))
    with soundfile.SoundFile(folder / "fake_01.wav", "w", rate, 1) as file:
        file.title = "vocoder take"
        file.write(samples)
    (folder / "clips.csv").write_text("clip,condition\nfake_01.wav,codec_x\n")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        main(["study", "import", path], standalone_mode=False)
