"""From the bytes of a text file or a Word document to text with LF line ends.

Unicode is read as it is, and plainly Western text as Windows-1252 with a warning. Anything else needs its encoding
stated. charset-normalizer cannot stand in, even when limited to these encodings: it accepts UTF-8 that is cut short or
mixed with Windows-1252 as other text, and takes some short names, such as `Ñuño`, for UTF-16.
"""

import codecs
import re

from mtp_core.base.docx import docx_text
from mtp_core.base.errors import UsageError
from mtp_core.base.notices import InvalidInput, Notice, refusal
from mtp_core.base.options import option
from mtp_core.base.wording import quote

ZIP = b"PK\x03\x04"

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_DOCUMENTS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office document",
    b"\x1f\x8b": "compressed with gzip",
}
# Signs of another encoding: a run of letters beyond ASCII, or a symbol inside a word.
_NOT_WESTERN = re.compile(
    r"[\xc0-\xff]{4}|[A-Za-z\xc0-\xff][\xa1-\xa9\xac\xaf\xb1-\xb3\xb6\xb8\xb9\xbc-\xbf†‡ˆ‰ƒ][a-z]"
)
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# A file that went through text mode twice on Windows ends its lines with CR CR LF.
_LINE_END = re.compile(r"\r\r?\n|\r")


def decode(data: bytes, path: str, encoding: str | None = None) -> tuple[str, list[Notice]]:
    """The text, and a warning if its encoding had to be assumed."""
    if data.startswith(ZIP):
        return docx_text(data, path), []
    for start, kind in _OTHER_DOCUMENTS.items():
        if data.startswith(start):
            raise refusal(path, "unknown-format", f"the file is {kind}; save it as plain text or DOCX")
    stated = _encoding_by_mark(data) or encoding or _unmarked_utf16(data)
    notices = []
    try:
        text = data.decode(stated or "utf-8")
    except LookupError:
        raise UsageError(f"unknown encoding {quote(stated)}; try `cp1252`, `cp1251` or `shift_jis`") from None
    except UnicodeDecodeError as error:
        line = with_plain_line_ends(error.object[: error.start].decode(error.encoding, "replace")).count("\n") + 1
        if stated or _is_cut_short(error) or not _is_western(data):
            raise _undecodable(path, error, line) from None
        text = data.decode("cp1252")
        message = (
            f"the file is not UTF-8, and was read as Windows-1252; if accents look wrong, give {option('encoding')}"
        )
        notices.append(Notice(rule="encoding", path=path, line=line, message=message))
    text = with_plain_line_ends(text)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise refusal(path, "encoding", "the file holds binary data, so it is damaged or is no text", line)
    return text, notices


def with_plain_line_ends(text: str) -> str:
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    # Joined files have a byte-order mark at each joint, and DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def _encoding_by_mark(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    return None


def _unmarked_utf16(data: bytes) -> str | None:
    """Latin text in UTF-16 has a zero in every other byte, and their side gives the byte order."""
    start = data[:64]
    even_zeros, odd_zeros = start[0::2].count(0), start[1::2].count(0)
    if even_zeros > len(start) / 4 and not odd_zeros:
        return "utf-16-be"
    if odd_zeros > len(start) / 4 and not even_zeros:
        return "utf-16-le"
    return None


def _is_western(data: bytes) -> bool:
    """Whether the bytes are Windows-1252, with no sign of UTF-8 or of another code page."""
    if _UTF8_SEQUENCE.search(data):
        return False
    try:
        return not _NOT_WESTERN.search(data.decode("cp1252"))
    except UnicodeDecodeError:
        return False


def _is_cut_short(error: UnicodeDecodeError) -> bool:
    return error.reason in ("unexpected end of data", "truncated data")


def _undecodable(path: str, error: UnicodeDecodeError, line: int) -> InvalidInput:
    if error.encoding == "utf-8" and b"\0" in error.object[:4096]:
        return refusal(path, "encoding", "the file is binary, not text")
    if _is_cut_short(error):
        cause = "the file ends in the middle of a character"
    else:
        cause = f"byte 0x{error.object[error.start]:02x} is not {error.encoding}"
    advice = f"if the file is whole, save it as UTF-8 or give {option('encoding')}, such as `cp1252` for Windows-1252"
    return refusal(path, "encoding", f"{cause}; {advice}", line)
