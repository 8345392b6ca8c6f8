"""The whole timbre set against nine librosa features, Essentia and openSMILE, and the memory for an hour of audio.

Times are CPU time on one thread, from the file to one row, in the round with the median ratio, as a shared
machine changes its pace from round to round.
Essentia and openSMILE are timed if they are installed.
"""

import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import librosa
import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, Result, timed, usage
from earmark_analysis.audio.files import find_audio
from earmark_analysis.descriptors.batch import Source, describe_sources

RATE = 44_100
ROUNDS = 9
Work = Callable[[list[Path]], object]


def run() -> list[Result]:
    notes = find_audio(DATA / "audio" / "instruments")[::7]
    sounds = [soundfile.read(note, dtype="float32")[0] for note in notes]
    joined = np.concatenate(sounds)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        jobs = {
            "6 s phrases, WAV": _save(folder / "phrases", np.split(joined[: 12 * 6 * RATE], 12)),
            "1.8 s notes, WAV": _save(folder / "notes", sounds),
            "1.8 s notes, FLAC": notes,
            "0.5 s notes, WAV": _save(folder / "short", [sound[: RATE // 2] for sound in sounds]),
        }
        results = [result for job, files in jobs.items() for result in _compare(job, files)]
        return [*results, _an_hour(folder, joined)]


def _compare(job: str, files: list[Path]) -> list[Result]:
    peers: dict[str, Work] = {"librosa, nine features": _librosa}
    for module, name, work in (("essentia", "Essentia", _essentia), ("opensmile", "openSMILE eGeMAPS", _opensmile)):
        if find_spec(module):
            peers[name] = work
        else:
            print(f"{name} is not installed, so it is not timed.", file=sys.stderr)
    contenders = {"ours": _ours, **peers}
    for work in contenders.values():
        work(files[:1])  # imports, and librosa's compiling
    with threadpool_limits(1):
        rounds = [{name: _cpu(work, files) for name, work in contenders.items()} for _ in range(ROUNDS)]
    results = []
    for name in peers:
        pairs = [(1000 * times["ours"] / len(files), 1000 * times[name] / len(files)) for times in rounds]
        ours, theirs = sorted(pairs, key=lambda pair: pair[1] / pair[0])[ROUNDS // 2]
        results.append(Result(f"Timbre set, {job}", ours, theirs, name, "ms"))
    return results


def _cpu(work: Work, files: list[Path]) -> float:
    return timed(lambda: work(files), clock=time.process_time)


def _ours(files: list[Path]) -> None:
    features = describe_sources([Source.at(file) for file in files], jobs=1)
    assert len(features.table) == len(files)


def _librosa(files: list[Path]) -> None:
    feature = librosa.feature
    for file in files:
        y, rate = librosa.load(file, sr=None)
        for spectral in ("centroid", "bandwidth", "rolloff", "contrast"):
            getattr(feature, f"spectral_{spectral}")(y=y, sr=rate)
        feature.mfcc(y=y, sr=rate)
        feature.chroma_stft(y=y, sr=rate)
        feature.spectral_flatness(y=y)
        feature.zero_crossing_rate(y)
        feature.rms(y=y)


def _essentia(files: list[Path]) -> None:
    """Its frame descriptors, with pitch, on frames of the same size and step."""
    import essentia.standard

    essentia.log.warningActive = False
    extractor = essentia.standard.LowLevelSpectralExtractor(frameSize=2048, hopSize=512)
    for file in files:
        extractor(soundfile.read(file, dtype="float32")[0])
        extractor.reset()


def _opensmile(files: list[Path]) -> None:
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)
    for file in files:
        smile.process_signal(*soundfile.read(file, dtype="float32"))


def _an_hour(folder: Path, samples: np.ndarray) -> Result:
    """The command's peak memory on an hour of stereo at 48 kHz."""
    path = folder / "hour.wav"
    minute = np.repeat(samples[: 60 * 48_000, None], 2, axis=1)
    with soundfile.SoundFile(path, "w", 48_000, 2) as file:
        for _ in range(60):
            file.write(minute)
    command = [Path(sys.executable).with_name("earmark"), "features", path, "--no-cache", "--out", folder / "hour.csv"]
    return Result("Timbre set, an hour of stereo at 48 kHz: peak memory", usage(command, folder)[1], None, "", "MB")


def _save(folder: Path, sounds: list[np.ndarray]) -> list[Path]:
    folder.mkdir()
    for number, sound in enumerate(sounds):
        soundfile.write(folder / f"{number}.wav", sound, RATE)
    return find_audio(folder)
