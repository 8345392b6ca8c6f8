"""`earmark train` and `earmark predict`, beside a script on librosa and scikit-learn. Both start cold."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import Result, timed
from earmark.demo.violins import violin_duet
from earmark_analysis.audio.encode import encode
from tests.server import EARMARK

CLIPS = 50


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = ["clip,blend"]
        for number in range(CLIPS):
            (folder / f"{number}.wav").write_bytes(encode(violin_duet(0.3 + 0.5 * (number % 2), number), "wav", 16))
            lines.append(f"{number}.wav,{'high' if number % 2 else 'low'}")
        (folder / "clips.csv").write_text("\n".join(lines))

        def command(*words: object) -> float:
            environment = os.environ | {"EARMARK_HOME": name}
            return timed(
                lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True, env=environment)
            )

        script = [sys.executable, "-m", "benchmarks._blend_script"]
        one = [
            sys.executable,
            "-c",
            f"import librosa; librosa.feature.mfcc(y=librosa.load('{folder}/0.wav', sr=None)[0])",
        ]
        command(*one)  # librosa compiles on its first use
        train = command(
            EARMARK, "train", folder / "clips.csv", "--target", "blend", "--method", "lda", "--out", folder / "model"
        )
        predict = command(EARMARK, "predict", folder / "model", folder / "0.wav")
        return [
            Result(
                f"Train on {CLIPS} clips, with the report",
                train,
                command(*script, folder / "clips.csv"),
                "librosa and scikit-learn",
            ),
            Result("Predict for one file", predict, command(*one), "librosa, MFCCs alone"),
        ]
