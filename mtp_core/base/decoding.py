"""From the bytes of a text file or a Word document to text with LF line ends. No encoding is ever guessed."""

import codecs
import re
from contextlib import suppress

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import refusal
from mtp_core.base.options import option
from mtp_core.base.wording import quote

ZIP = b"PK\x03\x04"

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_OTHER_DOCUMENTS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office document",
    b"\x1f\x8b": "compressed with gzip",
}
# WAV, AVI, FLAC, Ogg, MP3, AIFF, CAF, MP4 and WebM. Text can start like some of these, so it is decoded first.
_RECORDING = re.compile(rb"RIFF|RF64|fLaC|OggS|ID3|\xff[\xf2\xf3\xfa\xfb]|FORM|caff|\0...ftyp|\x1aE\xdf\xa3", re.DOTALL)
_BINARY = "the file is binary, or damaged, or UTF-16 without a byte-order mark"
# Read as UTF-8, Latin text in UTF-16 is full of zeros. Greek, Cyrillic, Arabic or Thai has another control character.
_UNMARKED_ALPHABET = re.compile(r".?([\x01-\x08\x0e]).\1.\1", re.DOTALL)
# A file that went through text mode twice on Windows ends its lines with CR CR LF.
_LINE_END = re.compile(r"\r\r?\n|\r")


class Undecodable(Exception):
    """The bytes are no text. `before` is the text up to the fault."""

    def __init__(self, cause: str, before: str) -> None:
        super().__init__(cause)
        self.cause, self.before = cause, before


def file_text(data: bytes, path: str, encoding: str | None = None) -> str:
    """The text of a user's file. `encoding` is that of a file that is not UTF-8 and has no byte-order mark."""
    if data.startswith(ZIP):
        from mtp_core.base.docx import docx_text, read_docx

        return docx_text(read_docx(data, path))
    for start, kind in _OTHER_DOCUMENTS.items():
        if data.startswith(start):
            raise refusal(path, "unknown-format", f"the file is {kind}; save it as plain text or DOCX")
    try:
        return with_plain_line_ends(strict_text(data, encoding))
    except Undecodable as error:
        if error.cause == _BINARY and _RECORDING.match(data):
            raise refusal(path, "unknown-format", "the file is audio or video, and text is needed here") from None
        advice = "if it is whole, save it as UTF-8"
        if not marked_encoding(data):
            example = "utf-16-le" if b"\0" in data else "cp1252"
            advice += f", or name its encoding, as in {option('encoding', example)}"
        line = with_plain_line_ends(error.before).count("\n") + 1
        raise refusal(path, "encoding", f"{error.cause}; {advice}", line) from None


def strict_text(data: bytes, encoding: str | None = None) -> str:
    """The text without its byte-order mark. Raises Undecodable."""
    _check_encoding(encoding)
    stated = marked_encoding(data)
    if encoding and not stated:
        # One command reads several files, and a vendor's JSON is UTF-8 whatever the reference was saved in.
        with suppress(Undecodable):
            if not (data.isascii() and b"\x1b" in data):  # ISO-2022 is ASCII with escapes.
                return strict_text(data)
    stated = stated or encoding or "UTF-8"
    try:
        text = data.decode(stated)
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02x} is not {stated}"
        if error.reason in ("unexpected end of data", "truncated data"):
            cause += ", or the file is cut short in the middle of a character"
        if _is_binary(data[:4096].decode(stated, "replace")):
            cause = _BINARY
        raise Undecodable(cause, data[: error.start].decode(stated, "replace").removeprefix("\ufeff")) from None
    if _is_binary(text):
        raise Undecodable(_BINARY, text[: max(text.find("\0"), 0)])
    return text.removeprefix("\ufeff")


def _is_binary(text: str) -> bool:
    return "\0" in text or bool(_UNMARKED_ALPHABET.match(text))


def marked_encoding(data: bytes) -> str | None:
    """The encoding that the byte-order mark names, if there is a mark."""
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {quote(encoding)}; try `cp1252`, `cp1251` or `shift_jis`") from None


def with_plain_line_ends(text: str) -> str:
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    # Joined files have a byte-order mark at each joint, and DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
