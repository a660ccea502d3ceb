"""Where the sound lies in a lossless file that is several files joined, or whose header was never finished.

libsndfile trusts the first header, and would drop the rest without a word.
"""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

_HEADERS = {
    b"RIFF": re.compile(rb"RIFF.{4}WAVE[ -~]{4}", re.DOTALL),
    b"RF64": re.compile(rb"RF64.{4}WAVEds64", re.DOTALL),
    b"FORM": re.compile(rb"FORM.{4}(?:AIF[FC]|8SVX|16SV)", re.DOTALL),
    b"fLaC": re.compile(rb"fLaC[\x00\x80]\x00\x00\x22"),
}
# CAF, Wave64 and VOC. These are left to FFmpeg, which stops at the end of the first file.
_CONTAINER_HEADERS = {
    b"caff": re.compile(rb"caff\x00\x01\x00\x00desc"),
    b"riff": re.compile(rb"riff\x2e\x91\xcf\x11\xa5\xd6\x28\xdb"),
    b"Crea": re.compile(rb"Creative Voice F"),
}
_HEADER_BYTES = 16
_CHUNK_NAME = re.compile(rb"[A-Za-z_][ -~]{3}")
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
# A program that writes to a pipe cannot know the size, and declares about 2 or 4 GiB.
_UNKNOWN_SIZES = (range(0x7FFF0000, 0x80010000), range(0xFFFF0000, 2**32))
_MOST_CHUNKS = 1000
_MOST_STRAY_BYTES = 1024
_SCAN_BYTES = 2**16


class Damaged(Exception):
    """The message gives the symptom."""


@dataclass(frozen=True)
class Part:
    """The bytes of one whole sound file."""

    start: int
    end: int
    sizes: tuple[tuple[int, bytes], ...] = ()
    """What an unfinished header should say, after each offset from `start`."""


def is_unknown_size(size: int) -> bool:
    return any(size in sizes for sizes in _UNKNOWN_SIZES)


def parts_of(stream: BinaryIO) -> Iterator[Part]:
    """The parts of a WAV, FLAC or AIFF file in order, and none for any other format. Raises Damaged."""
    start, file_end = 0, os.fstat(stream.fileno()).st_size
    magic = _read(stream, 0, 4)
    while magic in _HEADERS and start < file_end:
        if magic == b"RIFF":
            part = _wav_part(stream, start, file_end)
        else:
            part = Part(start, _next_header(stream, _HEADERS[magic], start + 1, file_end))
        if magic == b"RF64":
            part = _finished_rf64(stream, part)
        yield part
        start = part.end


def is_joined_container(stream: BinaryIO, format_name: str) -> bool:
    """Whether a second file follows the first, where FFmpeg would skip it. `format_name` is FFmpeg's."""
    if "mp4" in format_name:
        return _is_joined_mp4(stream)
    header, file_end = _CONTAINER_HEADERS.get(_read(stream, 0, 4)), os.fstat(stream.fileno()).st_size
    return header is not None and _next_header(stream, header, 1, file_end) < file_end


def _is_joined_mp4(stream: BinaryIO) -> bool:
    """Whether a second file starts among the boxes at the top (ISO 14496-12, section 4.2)."""
    position, file_end = 0, os.fstat(stream.fileno()).st_size
    while position < file_end:
        box = _read(stream, position, 16)
        if position and box[4:8] == b"ftyp":
            return True
        size = int.from_bytes(box[:4])
        if size == 1:
            size = int.from_bytes(box[8:])
        if size < 8:
            break
        position += size
    return False


class PartReader(io.RawIOBase):
    """A part as a file of its own, with a finished header."""

    def __init__(self, stream: BinaryIO, part: Part) -> None:
        self._stream, self._part, self._position = stream, part, 0
        self._length = part.end - part.start

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._length)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = max(0, min(len(buffer), self._length - self._position))
        content = bytearray(_read(self._stream, self._part.start + self._position, count))
        for offset, size in self._part.sizes:
            for index, byte in enumerate(size, offset - self._position):
                if 0 <= index < len(content):
                    content[index] = byte
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)


def _sound_chunk(stream: BinaryIO, start: int) -> tuple[int, int] | None:
    """Where the sound of a WAV starts, and its declared size."""
    position = start + 12
    for _ in range(_MOST_CHUNKS):
        name, size = _chunk_at(stream, position)
        if name == b"data":
            return position + 8, size
        position += 8 + size + size % 2
    return None


def _finished_rf64(stream: BinaryIO, part: Part) -> Part:
    """RF64 has the sizes of the file and of the sound in 64 bits each, from byte 20 (EBU Tech 3306)."""
    chunk = _sound_chunk(stream, part.start)
    if chunk is None or any(_read(stream, part.start + 28, 8)):
        return part
    sizes = (part.end - part.start - 8).to_bytes(8, "little") + max(0, part.end - chunk[0]).to_bytes(8, "little")
    return Part(part.start, part.end, ((20, sizes),))


def _wav_part(stream: BinaryIO, start: int, file_end: int) -> Part:
    if (chunk := _sound_chunk(stream, start)) is None:
        return Part(start, file_end)  # The decoders say what is wrong with it.
    sound_start, size = chunk
    sound_end = sound_start + size
    if sound_end <= file_end:
        end = _after_tags(stream, sound_end, file_end)
        if end == file_end or _HEADERS[b"RIFF"].match(_read(stream, end, _HEADER_BYTES)):
            return Part(start, end)
    elif not is_unknown_size(size):
        return Part(start, file_end)  # It is cut, which libsndfile's log tells.
    if size == 0 or is_unknown_size(size):
        end = _next_header(stream, _HEADERS[b"RIFF"], sound_start, file_end)
        if end - start >= 2**32:
            raise Damaged("it holds more than the 4 GiB that a WAV can declare")
        sizes = {4: end - start - 8, sound_start - start - 4: end - sound_start}
        return Part(start, end, tuple((offset, size.to_bytes(4, "little")) for offset, size in sizes.items()))
    next_start = _next_header(stream, _HEADERS[b"RIFF"], sound_end, file_end)
    # Where the file's own size covers them, the bytes are a tag whose length is wrong.
    file_size = _chunk_at(stream, start)[1]
    is_tag = _CHUNK_NAME.search(_read(stream, end, 5)) and end < start + file_size and not is_unknown_size(file_size)
    if next_start - end > _MOST_STRAY_BYTES and not is_tag and not _is_padding(stream, end, next_start):
        raise Damaged(
            f"it has {next_start - end:,} bytes after the sound that it declares, as when a recorder is stopped "
            "(`ffmpeg -ignore_length 1` reads them as sound)"
        )
    return Part(start, next_start)


def _after_tags(stream: BinaryIO, position: int, file_end: int) -> int:
    """Where the chunks and tags that follow the sound end."""
    for _ in range(_MOST_CHUNKS):
        ahead = _read(stream, position, _HEADER_BYTES)
        # A chunk of an odd size should be padded with a byte, which not every writer does.
        start = position + ahead.startswith(b"\0")
        ahead = ahead.removeprefix(b"\0")
        if not ahead or ahead.startswith(b"RIFF"):
            return start
        if ahead.startswith(_TAGS):
            return _next_header(stream, _HEADERS[b"RIFF"], start, file_end)
        name, size = _chunk_at(stream, start)
        if not _CHUNK_NAME.fullmatch(name) or start + 8 + size > file_end:
            break
        position = start + 8 + size
    return position


def _is_padding(stream: BinaryIO, start: int, end: int) -> bool:
    return not any(_read(stream, at, min(_SCAN_BYTES, end - at)).strip(b"\0") for at in range(start, end, _SCAN_BYTES))


def _next_header(stream: BinaryIO, header: re.Pattern[bytes], start: int, file_end: int) -> int:
    """Where the next file of that format starts, or else the end."""
    for position in range(start, file_end, _SCAN_BYTES):
        if found := header.search(_read(stream, position, _SCAN_BYTES + _HEADER_BYTES)):
            return position + found.start()
    return file_end


def _chunk_at(stream: BinaryIO, position: int) -> tuple[bytes, int]:
    header = _read(stream, position, 8)
    return header[:4], int.from_bytes(header[4:], "little")


def _read(stream: BinaryIO, position: int, count: int) -> bytes:
    stream.seek(position)
    return stream.read(count)
