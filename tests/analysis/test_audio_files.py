"""Finding, reading and writing audio files."""

import csv
import io
import struct
import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile

from earmark_analysis.audio import limits
from earmark_analysis.audio.decode import probe, read_sound
from earmark_analysis.audio.encode import encode, flac_to_wav
from earmark_analysis.audio.files import find_audio, is_clutter
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from tests.shared_data import DATA, needs_data

FORMATS = DATA / "audio" / "formats"
TONE = 0.5 * np.sin(2 * np.pi * 440 * np.arange(48000) / 48000)


def written(samples, format="WAV", subtype=None, rate=48000):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format)
    return file.getvalue()


def compressed(format, codec, layout="mono", **options):
    file = io.BytesIO()
    with av.open(file, "w", format=format, options=options) as container:
        track = container.add_stream(codec, rate=48000, layout=layout)
        frame = av.AudioFrame.from_ndarray(
            np.repeat(TONE, av.AudioLayout(layout).nb_channels).astype("f4")[None], "flt", layout
        )
        frame.rate, frame.pts = 48000, 0
        container.mux(track.encode(frame) + track.encode(None))
    return file.getvalue()


def read(data):
    return read_sound(io.BytesIO(data), "take.wav")


LIBSNDFILE = ["WAV", "RF64", "W64", "AIFF", "CAF", "AU", "FLAC", "MP3"]
MAKERS = {
    **{format: lambda format=format: written(TONE, format) for format in LIBSNDFILE},
    "Ogg": lambda: written(TONE, "OGG"),
    "WebM": lambda: compressed("webm", "libopus"),
    "M4A": lambda: compressed("ipod", "aac"),
    "fragmented MP4": lambda: compressed("mp4", "aac", movflags="frag_keyframe+empty_moov"),
}


@needs_data
def test_everyday_formats_have_their_labelled_pitch_and_length():
    rows = list(csv.DictReader((FORMATS / "clips.csv").read_text("utf-8").splitlines()))
    assert {row["clip"] for row in rows} == {path.name for path in find_audio(FORMATS)}
    for row in rows:
        data = (FORMATS / row["clip"]).read_bytes()
        sound = read(data)
        assert (sound.rate, sound.channels) == (int(row["sample_rate"]), int(row["channels"])), row
        assert probe(FORMATS / row["clip"]) == (sound.rate, sound.channels)
        assert sound.duration == pytest.approx(2, abs=0.03), row
        # The strongest peak within three semitones tells 44.1 from 48 kHz, which lie 1.5 semitones apart.
        spectrum = np.abs(np.fft.rfft(sound.mono().samples[:, 0]))[1:]
        off = 69 + 12 * np.log2(np.arange(1, len(spectrum) + 1) / sound.duration / 440) - int(row["midi"])
        assert abs(off[np.argmax(spectrum * (abs(off) < 3))]) < 0.3, row
        with pytest.raises(InputError, match=r"cut short|damaged"):
            read(data[: len(data) * 9 // 10])


@needs_data
def test_alac_decodes_to_the_samples_of_its_wav():
    alac, wav = (read_sound(FORMATS / name).samples for name in ("piano_alac.m4a", "piano_16bit_stereo.wav"))
    assert np.array_equal(alac, wav)


@pytest.mark.parametrize("kind", MAKERS)
def test_content_decides_and_a_cut_file_is_refused(kind, tmp_path):
    data = MAKERS[kind]()
    (tmp_path / "misnamed.raw").write_bytes(data)
    sound = read_sound(tmp_path / "misnamed.raw")
    assert sound.duration == pytest.approx(1, abs=0.05)
    assert sound.samples.std() == pytest.approx(TONE.std(), rel=0.05)
    for length in (3, 11, 30, 60, len(data) // 2, len(data) * 9 // 10):
        with pytest.raises(InputError, match=r"^take\.wav: "):
            read(data[:length])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", MAKERS)
def test_a_damaged_header_gives_a_sound_or_a_plain_refusal(kind):
    random, intact = np.random.default_rng(0), np.frombuffer(MAKERS[kind](), np.uint8)
    for _ in range(15):
        data = intact.copy()
        data[random.integers(0, 100, 3)] = random.integers(0, 256, 3)
        try:
            assert np.isfinite(read(data.tobytes()).samples).all()
        except InputError as error:
            assert str(error).startswith("take.wav: ")


def test_streamed_recordings_without_a_length_are_whole():
    wav = written(TONE)
    for size in (0xFFFFFFFF, 0):
        assert read(wav[:40] + struct.pack("<I", size) + wav[44:]).frames == 48000
    flac = written(TONE, "FLAC")
    assert read(flac[:22] + bytes(4) + flac[26:]).frames == 48000
    assert read(compressed("webm", "libopus", live="1")).duration == pytest.approx(1, abs=0.03)
    assert read(compressed("mp3", "libmp3lame", write_xing="0")).duration == pytest.approx(1, abs=0.06)


def test_an_mp3_may_end_in_other_data():
    assert read(written(TONE, "MP3") + b"LYRICSBEGIN" + b"la " * 300).duration == pytest.approx(1, abs=0.03)


def test_compressed_surround_and_tags_in_an_old_encoding():
    assert read(compressed("ipod", "aac", "7.1")).channels == 8
    webm = compressed("webm", "libopus")
    assert read(webm.replace(b"Lavf", b"L\xe4vf")).channels == 1


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"clip,rating\n" * 100, "not audio"),
        (b"%PDF-1.7\n" + bytes(range(256)) * 20, "not audio"),
        (written(TONE[:0]), "no samples"),
        (written(np.zeros(48000)), "silent"),
        (written(np.tile([1, 0, -1], 999).astype(np.int16)), "silent"),
        (written(np.append(TONE, np.nan), subtype="FLOAT"), "NaN"),
        (written(np.append(TONE, -np.inf), subtype="FLOAT"), "infinite"),
        (written(np.full((10, 65), 0.1)), "65 channels"),
        (written(TONE, rate=10), "10 Hz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_are_named_with_their_reason(data, reason):
    with pytest.raises(InputError, match=rf"^take\.wav: .*{reason}"):
        read(data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"^gone\.wav: the file cannot be opened"):
        read_sound(tmp_path / "gone.wav")


@pytest.mark.parametrize(("frames", "reason"), [(2**32 - 1, "2 hours"), (48000 * 6000, "too large")])
def test_a_huge_file_is_refused_by_its_header(frames, reason):
    flac = written(np.column_stack([TONE, TONE]), "FLAC")
    with pytest.raises(InputError, match=reason):
        read(flac[:22] + struct.pack(">I", frames) + flac[26:])


def test_limits_hold_for_a_file_that_states_no_length(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SAMPLES", 10_000)
    with pytest.raises(InputError, match="too large"):
        read(compressed("webm", "libopus", live="1"))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(written(TONE, "MP3"))
    (tmp_path / "list.m3u8").write_text(playlist)
    with av.open("list.m3u8") as unguarded:
        assert next(unguarded.decode(audio=0)).samples
    with pytest.raises(InputError, match="not audio"):
        read_sound(tmp_path / "list.m3u8")


@pytest.mark.parametrize("format", ["flac", "wav"])
@pytest.mark.parametrize("bits", [16, 24])
def test_integer_sources_come_back_bit_exact(format, bits):
    top = 2 ** (bits - 1)
    steps = np.append(np.random.default_rng(0).integers(-top, top, 998), [-top, top - 1]).reshape(-1, 2)
    source = steps.astype(np.int32) << (32 - bits)
    data = encode(read(written(source, subtype=f"PCM_{bits}")), format)
    for file in [data, flac_to_wav(data)] if format == "flac" else [data]:
        assert soundfile.info(io.BytesIO(file)).subtype == f"PCM_{bits}"
        assert np.array_equal(soundfile.read(io.BytesIO(file), dtype="int32")[0], source)


def test_tags_do_not_reach_the_listener():
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", 48000, 1, format="FLAC") as tagged:
        tagged.title = "fake_01"
        tagged.write(TONE)
    assert b"fake_01" in file.getvalue()
    assert encode(read(file.getvalue()), "flac") == encode(read(written(TONE, "FLAC")), "flac")


def test_samples_beyond_full_scale_are_kept_or_refused_but_never_clipped():
    loud = Sound(3 * TONE, 48000)
    data = encode(loud, "wav")
    assert np.array_equal(read(data).samples, loud.samples)
    assert b"PEAK" not in data[:100], "that chunk holds the time of writing"
    with pytest.raises(InputError, match=r"3\.52 dB above full scale"):
        encode(loud, "flac")


def test_audio_is_found_in_natural_order_without_clutter(tmp_path):
    wanted = ["a/take 2.WAV", "a/Take 10.flac", "b.mp3", "吉他.m4a"]
    clutter = ["__MACOSX/a/x.wav", "a/._take 2.WAV", ".git/x.wav", "a/Thumbs.db"]
    folder = tmp_path / ".hidden parent"
    for name in [*reversed(wanted), *clutter, "notes.txt", "folder.wav/notes.txt"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    assert find_audio(folder) == [folder / name for name in wanted]
    assert all(map(is_clutter, [*clutter, "a\\desktop.ini"]))
    assert not is_clutter("./a/b.wav")


def test_the_modules_for_the_web_server_load_no_numpy():
    code = "import sys, earmark_analysis.audio.recipe, earmark_analysis.audio.files; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
