"""Small audio files and study files for tests."""

import csv

import numpy as np
import soundfile
import yaml

BLEND = {"name": "blend", "prompt": "How well do the two violins blend?", "min": 0, "max": 10}


def tone(path, frequency=440, seconds=0.2, rate=44_100, level=0.25, channels=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = level * np.sin(2 * np.pi * frequency * np.arange(round(seconds * rate)) / rate)
    soundfile.write(path, np.tile(samples[:, None], channels), rate, subtype="PCM_16")
    return path


def tones(folder, count, seconds=0.2, **attributes):
    """clip0.wav and so on, at 300 Hz and up in steps of 20, with a clips table. Each attribute's values take turns."""
    rows = []
    for number in range(count):
        tone(folder / f"clip{number}.wav", 300 + 20 * number, seconds)
        rows.append([f"clip{number}.wav", *(values[number % len(values)] for values in attributes.values())])
    with (folder / "clips.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["clip", *attributes], *rows])
    return folder


def study_file(folder, slug, *parts, **keys):
    """An open study of the clips in `folder/audio`: by default, one rating part."""
    content = {"title": slug.title(), "slug": slug, "status": "open", "clips": "audio/"}
    if "preset" not in keys:
        content["parts"] = list(parts) or [rating()]
    path = folder / f"{slug}.yaml"
    path.write_text(yaml.safe_dump(content | keys, allow_unicode=True, sort_keys=False), encoding="utf-8")
    return path


def rating(**settings):
    return {"kind": "rating", "questions": [BLEND], **settings}
