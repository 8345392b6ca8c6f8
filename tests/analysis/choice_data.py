"""Simulated listeners who tell performed clips from synthesised ones, with planted skills."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

SKILLS = {"none": 0.1, "music": 0.1, "player": 1.0}
EASE = {"glissando": 0.4, "tremolo": 0.0, "portamento": -0.4}
LISTENER_SD, CLIP_SD = 0.2, 0.3


def planted_accuracy(group):
    return np.mean([ndtr((SKILLS[group] + ease) / np.sqrt(1 + LISTENER_SD**2 + CLIP_SD**2)) for ease in EASE.values()])


def guzheng(seed=0, listeners=36, clips=60):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "clip": [f"c{number}" for number in range(clips)],
            "truth": np.resize(["performed", "synthesised"], clips),
            "technique": np.resize(list(EASE), clips),
        }
    )
    people = pd.DataFrame({"listener": [f"L{n}" for n in range(listeners)], "group": np.resize([*SKILLS], listeners)})
    people["skill"] = people["group"].map(SKILLS) + random.normal(0, LISTENER_SD, listeners)
    rows = people.merge(table.assign(ease=table["technique"].map(EASE) + random.normal(0, CLIP_SD, clips)), how="cross")
    right = rows["skill"] + rows["ease"] + random.normal(size=len(rows)) > 0
    wrong = rows["truth"].map({"performed": "synthesised", "synthesised": "performed"})
    rows = rows.assign(question="origin", value=rows["truth"].where(right, wrong), simulated=True)
    return rows[["listener", "clip", "question", "value", "group", "simulated"]], table
