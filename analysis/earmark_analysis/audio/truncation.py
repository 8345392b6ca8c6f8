"""Whether a file is shorter than its own header says.

Decoders play what there is of a half-copied file without complaint, and a study would then use half a clip.
Recorders that stream their output leave the sizes open; such files pass.
"""

import os
import struct
from typing import BinaryIO

_OPEN_SIZES = {0x7FFFFFFF, 0x7FFFF000, 0x80000000, 0xFFFFFFFF}
_MOST_CHUNKS = 10_000
_LONGEST_OGG_PAGE = 27 + 255 + 255 * 255


def is_cut_short(file: BinaryIO) -> bool:
    """Check WAV, RF64, Wave64, AIFF, CAF, AU, MP4, Matroska, Ogg and MP3. FLAC's length is checked as it decodes."""
    file.seek(0, os.SEEK_END)
    size = file.tell()
    try:
        return _promised_size(file, size) > size
    except struct.error:  # The file ends inside a header.
        return True


def _read(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _promised_size(file: BinaryIO, size: int) -> int:
    head = _read(file, 0, 48)
    match head[:4], head[4:8], head[8:12]:
        case b"RIFF", _, b"WAVE":
            return _end_of_chunk(file, size, b"data", "<4sI", start=12, align=2)
        case b"FORM", _, b"AIFF" | b"AIFC":
            return _end_of_chunk(file, size, b"SSND", ">4sI", start=12, align=2)
        case b"caff", _, _:
            return _end_of_chunk(file, size, b"data", ">4sq", start=8, align=1)
        case b"RF64", _, b"WAVE":
            return 8 + struct.unpack_from("<q", head, 20)[0]
        case b"riff", b"\x2e\x91\xcf\x11", _:
            return struct.unpack_from("<q", head, 16)[0]
        case b".snd", _, _:
            offset, length = struct.unpack_from(">II", head, 4)
            return 0 if length in _OPEN_SIZES else offset + length
        case _, b"ftyp", _:
            return _end_of_mp4(file, size)
        case b"\x1a\x45\xdf\xa3", _, _:
            return _end_of_matroska(file)
        case b"OggS", _, _:
            return _end_of_ogg(file, size)
    return _end_of_mp3(file, head, size)


def _end_of_chunk(file: BinaryIO, size: int, wanted: bytes, layout: str, start: int, align: int) -> int:
    header = struct.calcsize(layout)
    for _ in range(_MOST_CHUNKS):
        if start + header > size:
            break
        kind, length = struct.unpack(layout, _read(file, start, header))
        if length < 0 or length in _OPEN_SIZES:
            break
        if kind == wanted:
            return start + header + length
        start += header + length + -length % align
    return 0


def _end_of_mp4(file: BinaryIO, size: int) -> int:
    start = 0
    for _ in range(_MOST_CHUNKS):
        if start + 8 > size:
            break
        length, kind = struct.unpack(">I4s", _read(file, start, 8))
        if length == 1:
            (length,) = struct.unpack(">Q", file.read(8))
        if length < 8:
            break
        start += length
        if start > size and kind in (b"mdat", b"moov", b"moof"):
            return start
    return 0


def _end_of_matroska(file: BinaryIO) -> int:
    """The end of the second element, the segment. A length is 1 to 8 bytes, and all ones when it is left open."""
    end = 0
    for _ in range(2):
        (first,) = struct.unpack("B", _read(file, end + 4, 1))
        width = 9 - first.bit_length()
        ones = (1 << 7 * width) - 1
        length = int.from_bytes(_read(file, end + 4, width)) & ones
        if length == ones or length >> 48:
            return 0
        end += 4 + width + length
    return end


def _end_of_ogg(file: BinaryIO, size: int) -> int:
    start = max(0, size - _LONGEST_OGG_PAGE)
    tail = _read(file, start, _LONGEST_OGG_PAGE)
    page = tail.rfind(b"OggS\0")
    if page < 0:
        return 0
    (segments,) = struct.unpack_from("B", tail, page + 26)
    return start + page + 27 + segments + sum(tail[page + 27 : page + 27 + segments])


def _end_of_mp3(file: BinaryIO, head: bytes, size: int) -> int:
    """From the byte count in the Xing or Info header, which follows the tag."""
    start = 0
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
    frame = _read(file, start, 56)
    mark = max(frame.find(b"Xing", 0, 42), frame.find(b"Info", 0, 42))
    if not frame.startswith(b"\xff") or mark < 0:
        return 0
    flags, _frames, length = struct.unpack_from(">III", frame, mark + 4)
    counts_the_tag = size - length in (0, 128)  # As some encoders do. A closing ID3v1 tag is 128 bytes.
    return start + length if flags & 3 == 3 and not counts_the_tag else 0
