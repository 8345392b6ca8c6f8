"""A PulseAudio server of the test's own with one 96 kHz output, whose sound is recorded."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.listener.recording import Recording
from tests.server import wait_for

RATE = 96_000


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class SoundCard:
    def __init__(self, folder):
        self.environment = os.environ | {"PULSE_SERVER": f"unix:{folder}/socket", "HOME": folder}
        self.environment |= {"XDG_RUNTIME_DIR": folder, "PULSE_CONFIG": f"{folder}/daemon.conf"}
        Path(folder, "daemon.conf").write_text(f"default-sample-rate = {RATE}\nalternate-sample-rate = {RATE}\n")
        self._file, self._read = Path(folder, "output"), 0

    def recording(self):
        """What has come out since the last call, once it has been followed by silence."""
        frame = 2 * 4

        def samples():
            count = (self._file.stat().st_size - self._read) // frame
            return np.fromfile(self._file, np.float32, 2 * count, offset=self._read).reshape(-1, 2)

        def has_ended():
            recording = Recording(samples(), RATE)
            sounds = recording.sounds()
            return sounds and recording.seconds - sounds[-1].end > 0.5 and recording

        recording = wait_for(has_ended, what="sound from the browser")
        self._read += frame * len(recording.samples)
        return recording


@contextmanager
def sound_card():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a socket's path must be short
        card = SoundCard(folder)
        server = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]
        server += ["-L", f"module-null-sink sink_name=out rate={RATE} channels=2 format=float32le norewinds=1"]
        server += ["-L", f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1"]
        recorder = ["parec", "--device=out.monitor", "--format=float32le", f"--rate={RATE}", "--latency-msec=100"]
        with running(server, env=card.environment), Path(folder, "output").open("wb") as output:
            wait_for(Path(folder, "socket").exists, what="PulseAudio")
            with running(recorder, env=card.environment, stdout=output):
                yield card
