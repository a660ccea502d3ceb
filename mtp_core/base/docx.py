"""The text of a Word document."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.parsers import expat

from mtp_core.base.notices import InvalidInput, refusal

MAX_UNPACKED = 64 * 2**20

_BODY = "word/document.xml"
_TEXT_PARTS = frozenset({_BODY, "word/styles.xml", "word/numbering.xml", "word/_rels/document.xml.rels"})
# A tree takes far more time and memory than a stream. Notes with hours of transcript stay below these.
_MAX_TREE = 16 * 2**20
_MOST_TAGS = 400_000
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# These elements hold copies of other text, deleted text, or paragraph settings.
_HIDDEN = ("Fallback", "moveFrom", "del", "pPr")
_FAILURES = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, LookupError, RuntimeError, ValueError)


def docx_text(data: bytes, path: str) -> str:
    """Each paragraph and each break ends a line."""
    with _opened(data, path) as archive:
        return _Body().read(_unpacked(archive, _BODY, path, MAX_UNPACKED))


def text_parts(data: bytes, path: str) -> bytes:
    """The document with only its text, styles and lists, each small and plain enough to be loaded as a tree."""
    smaller = io.BytesIO()
    with _opened(data, path) as archive, zipfile.ZipFile(smaller, "w") as kept:
        tags = 0
        for name in sorted(_TEXT_PARTS.intersection(archive.namelist())):
            xml = _unpacked(archive, name, path, _MAX_TREE)
            tags += xml.count(b"<")
            if tags > _MOST_TAGS:
                raise refusal(path, "input-limit", f"the document has more than {_MOST_TAGS:,} XML tags; split it")
            _parser().Parse(xml, True)
            kept.writestr(name, xml)
    return smaller.getvalue()


@contextmanager
def _opened(data: bytes, path: str) -> Iterator[zipfile.ZipFile]:
    """Any failure in the block refuses the document."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if _BODY not in archive.namelist():
                raise refusal(path, "unknown-format", "this archive is no Word document; unpack it, or export as text")
            yield archive
    except InvalidInput:
        raise
    except _FAILURES as error:
        raise refusal(
            path, "damaged", f"the Word document is damaged or cut short ({error}); export it again"
        ) from None


def _unpacked(archive: zipfile.ZipFile, name: str, path: str, limit: int) -> bytes:
    # The stated size can be trusted: zipfile unpacks no more than that.
    if archive.getinfo(name).file_size > limit:
        message = f"the document unpacks to more than the limit of {limit // 2**20} MiB; split it"
        raise refusal(path, "input-limit", message)
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed in a way that Word does not use")
    with archive.open(name) as part:
        return part.read(limit)


def _parser() -> expat.XMLParserType:
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler = _refuse_entities
    return parser


def _refuse_entities(*_: object) -> None:
    raise ValueError("it declares a document type, which Word never does")


class _Body:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._is_text = False
        self._hidden_depth = 0

    def read(self, xml: bytes) -> str:
        parser = _parser()
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler = self._take
        parser.Parse(xml, True)
        return "".join(self._pieces)

    def _open(self, name: str, _: object) -> None:
        tag = name.rpartition(" ")[2]
        if tag in _HIDDEN:
            self._hidden_depth += 1
        self._is_text = tag == "t"
        if tag in _CHARACTERS and not self._hidden_depth:
            self._pieces.append(_CHARACTERS[tag])

    def _close(self, name: str) -> None:
        tag = name.rpartition(" ")[2]
        self._is_text = False
        if tag == "p" and not self._hidden_depth:
            self._pieces.append("\n")
        if tag in _HIDDEN:
            self._hidden_depth -= 1

    def _take(self, text: str) -> None:
        if self._is_text and not self._hidden_depth:
            self._pieces.append(text)
