"""Simulated ratings with a planted truth."""

import numpy as np
import pandas as pd


def ratings(rng, truth, listeners, *, bias=0.7, noise=1.0, per_clip=None, scale=None, question="q"):
    """A rating is the clip's `truth`, plus the listener's bias, plus noise. `scale` rounds it onto those points."""
    truth = np.asarray(truth, dtype=float)
    chosen = rng.random((len(truth), listeners)).argsort(axis=1)[:, :per_clip]
    clip, listener = np.repeat(np.arange(len(truth)), chosen.shape[1]), chosen.ravel()
    values = truth[clip] + rng.normal(0, bias, listeners)[listener] + rng.normal(0, noise, len(clip))
    return pd.DataFrame(
        {
            "listener": [f"L{number:03}" for number in listener],
            "clip": [f"c{number:03}" for number in clip],
            "question": question,
            "value": values.round().clip(*scale) if scale else values,
        }
    )


def blend_study(seed=0):
    """50 clips and 15 listeners on a scale from 0 to 10: 20 clips near 3 and 30 near 7.5."""
    rng = np.random.default_rng(seed)
    truth = np.concatenate([rng.normal(3, 0.6, 20), rng.normal(7.5, 0.6, 30)])
    answers = ratings(rng, truth, 15, bias=0.6, noise=1.8, scale=(0, 10), question="blend")
    clips = pd.DataFrame(
        {
            "clip": [f"c{number:03}" for number in range(50)],
            "vibrato": ["unlike"] * 20 + ["alike"] * 30,
            "string": ["G", "D", "A", "E", "A"] * 10,
            "simulated_blend": truth.astype(str),
        }
    )
    return answers, clips


PIANOS = {"Alder": 2.3, "Birch": 2.7, "Cedar": 3.0, "Elm": 3.1, "Fir": 3.3, "Hazel": 3.8, "Larch": 4.0}
REGISTERS = ["low", "middle", "high", "overall"]


def piano_study(seed=0):
    """30 listeners rate 7 pianos from 1 to 5. Each register is a question with a clip of its own."""
    rng = np.random.default_rng(seed)
    bias = rng.normal(0, 0.4, 30)
    answers, clips = [], []
    for piano, quality in PIANOS.items():
        for register in REGISTERS:
            clip, level = f"{piano}_{register}.wav", quality + rng.normal(0, 0.15)
            clips.append((clip, piano, register, "grand" if quality > 3.2 else "upright"))
            values = (level + bias + rng.normal(0, 0.7, 30)).round().clip(1, 5)
            answers += [(f"L{number:03}", clip, register, value) for number, value in enumerate(values)]
    return (
        pd.DataFrame(answers, columns=["listener", "clip", "question", "value"]),
        pd.DataFrame(clips, columns=["clip", "piano", "register", "build"]),
    )


def covers(found, truth):
    return found.low <= truth <= found.high


def sparse_study():
    """60 clips, each rated by 5 of 20 listeners, with planted effects of `system`, `length` and `training`."""
    rng = np.random.default_rng(4)
    clips = pd.DataFrame({"clip": [f"c{n:03}" for n in range(60)], "system": list("ABC") * 20})
    clips["length"] = rng.uniform(1, 5, 60).round(2)
    truth = 5 + clips["system"].map({"A": 0, "B": 1, "C": 2}) + 0.5 * clips["length"] + rng.normal(0, 0.6, 60)
    answers = ratings(rng, truth, 20, per_clip=5)
    answers["training"] = np.where(answers["listener"] < "L008", "trained", "novice")
    answers["value"] = (answers["value"] - 1.5 * (answers["training"] == "trained")).round(2)
    return answers, clips


def text_of(report):
    """Everything that a report says in sentences and captions."""
    blocks = [block for section in report.sections for block in section.blocks]
    said = [getattr(block, "text", None) or block.caption for block in blocks]
    return " ".join([*report.findings, *said, *report.methods])


def from_matrix(rows):
    """Clips in rows and listeners in columns; None is a gap."""
    cells = [(f"L{j}", f"c{i}", "q", value) for i, row in enumerate(rows) for j, value in enumerate(row)]
    return pd.DataFrame(cells, columns=["listener", "clip", "question", "value"]).dropna()
