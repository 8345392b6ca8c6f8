"""Predictions as a model's page shows them."""

import json
from typing import Any

from earmark_analysis.learning.card import rounded
from earmark_analysis.learning.prediction import CANT_TELL, Prediction
from earmark_studies.models import Run

MOST_OTHERS = 3


def shown_files(run: Run) -> list[dict[str, Any]]:
    return [
        {
            "clip": file["clip"],
            "whole": _shown(Prediction(**file["whole"])),
            "notes": [_shown(Prediction(**note)) for note in file["notes"]],
            "count": file["count"],
            "drawing": json.dumps(file["notes"]),
        }
        for file in run.result.get("files", [])
    ]


def _shown(said: Prediction) -> dict[str, Any]:
    ranked = sorted(said.probabilities.items(), key=lambda pair: -pair[1])
    if said.refusal:
        predicted, spread = CANT_TELL.capitalize(), said.refusal[0].upper() + said.refusal[1:]
    elif said.value is None:
        predicted = str(said.label)
        spread = ", ".join(f"{label} {share:.0%}" for label, share in ranked[: 1 + MOST_OTHERS] if share >= 0.005)
    else:
        predicted = rounded(said.value)
        spread = (
            "undefined" if said.low is None or said.high is None else f"{rounded(said.low)} to {rounded(said.high)}"
        )
    return {
        "seconds": f"{said.start:.2f} to {said.end:.2f}",
        "predicted": predicted,
        "spread": spread,
        "refused": bool(said.refusal),
        "expected": {name: rounded(number) for name, number in said.expected.items()},
    }
