"""Dropping audio into the admin until it is playable, and preparing it, beside doing the same with librosa."""

import tempfile
from pathlib import Path

import librosa
import pyloudnorm
import requests
import soundfile

from benchmarks.common import Result, timed
from earmark.demo.violins import violin_duet
from earmark_analysis.audio.encode import encode
from tests.server import Installation, wait_for


class Admin(requests.Session):
    def __init__(self, server: Installation) -> None:
        super().__init__()
        self.base = f"{server.url}/admin/"
        server.add_administrator("bench", "a long password")
        self.get(self.base)
        self.send_form("login/", {"username": "bench", "password": "a long password"})

    def send_form(self, path: str, data: dict[str, object], files: object = None) -> str:
        """Returns the address of the page that follows, from the admin's root."""
        token = {"csrfmiddlewaretoken": self.cookies["csrftoken"]}
        response = self.post(self.base + path, data | token, files=files)
        response.raise_for_status()
        return response.url.removeprefix(self.base).removesuffix("change/")

    def wait(self, page: str) -> None:
        wait_for(lambda: "data-busy" not in self.get(f"{self.base}{page}change/").text, 900, pause=0.25)


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        server = Installation(Path(name, "home"))
        try:
            admin = Admin(server.start())
            _measure(admin, Path(name), 5)  # the workers have started once this is through
            return [result for count in (50, 500) for result in _measure(admin, Path(name), count)]
        finally:
            server.kill()


def _measure(admin: Admin, folder: Path, count: int) -> list[Result]:
    files = [folder / f"{count}-{number}.wav" for number in range(count)]
    for number, file in enumerate(files):
        file.write_bytes(encode(violin_duet(number / count, count + number), "wav", 16))
    admin.get(f"{admin.base}earmark_studies/clipset/add/")
    clips = admin.send_form("earmark_studies/clipset/add/", {"name": "Duets", "project": 1})

    def upload() -> None:
        for start in [*range(0, count, 25), count]:  # as the page sends them; the last request is empty
            parts = [("files", (file.name, file.read_bytes())) for file in files[start : start + 25]]
            admin.send_form(f"{clips}upload/", {"batch": f"batch{count:08}"}, parts)
        admin.wait(clips)

    def prepare() -> None:
        study = {"title": "Duets", "clips": clips.split("/")[-2], "preset": "timbre_pairs"}
        admin.wait(admin.send_form("earmark_studies/study/add/", study))

    def read_with_librosa() -> None:
        for file in files:
            librosa.load(file, sr=None)

    def prepare_with_librosa() -> None:
        for file in files:
            samples, rate = librosa.load(file, sr=None)
            level = pyloudnorm.Meter(rate).integrated_loudness(samples)
            soundfile.write(file.with_suffix(".flac"), pyloudnorm.normalize.loudness(samples, level, -23), rate)

    return [
        Result(
            f"Upload {count} clips of 4 s, until listed", timed(upload), timed(read_with_librosa), "librosa.load alone"
        ),
        Result(
            f"Balance {count} clips' loudness", timed(prepare), timed(prepare_with_librosa), "librosa and pyloudnorm"
        ),
    ]
