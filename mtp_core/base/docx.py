"""A Word document, read by mammoth within limits on its size."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import mammoth.docx
from mammoth import documents

from mtp_core.base.findings import InvalidInput, refusal
from mtp_core.base.garbage_collection import garbage_collection_paused

# mammoth's tree takes about 1 kB for each tag. Notes with hours of transcript stay below these.
MAX_UNPACKED = 16 * 2**20
_MOST_TAGS = 400_000

_BODY = "word/document.xml"
_TEXT_PARTS = frozenset({_BODY, "word/styles.xml", "word/numbering.xml", "word/_rels/document.xml.rels"})
_MARGIN_PART = re.compile(r"word/(?:(?:header|footer)\d{0,2}|footnotes|endnotes|comments)\.xml")
# mammoth drops an element that it does not know, with its text. Each of these gets the name of one that it reads.
_STAND_INS = {
    re.compile(rb"(</?w:)(?:fldSimple|dir|bdo|ruby|rubyBase)\b"): rb"\1smartTag",
    re.compile(rb"(</?w:)cr\b"): rb"\1br",
}
_ARCHIVE_FAILURES = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_XML_FAILURES = (expat.ExpatError, ElementTree.ParseError, ValueError, LookupError, AttributeError, TypeError)


@garbage_collection_paused()
def read_docx(data: bytes, path: str) -> Any:
    """mammoth's tree of the document."""
    with _refusing_damage(path):
        return mammoth.docx.read(_text_parts(data, path)).value


def docx_margins(data: bytes, path: str) -> list[str]:
    """The paragraphs of the page headers and footers, the footnotes, the endnotes and the comments."""
    paragraphs: list[str] = []
    with _refusing_damage(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for _, xml in _checked_parts(archive, filter(_MARGIN_PART.fullmatch, archive.namelist()), path):
            # A paragraph starts a line, so that one inside a text box is read once.
            marks = {"p": "\n", "tab": " ", "br": " "}
            tags = ((element.tag.rpartition("}")[2], element) for element in ElementTree.fromstring(xml).iter())
            text = "".join(element.text or "" if tag == "t" else marks.get(tag, "") for tag, element in tags)
            paragraphs += map(str.strip, text.split("\n"))
    return list(filter(None, dict.fromkeys(paragraphs)))


@contextmanager
def _refusing_damage(path: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except (*_ARCHIVE_FAILURES, *_XML_FAILURES) as error:
        message = f"the Word document is damaged or cut short ({error}); export it again"
        raise refusal(path, "damaged", message) from None


def docx_text(document: Any) -> str:
    """Each paragraph and each break ends a line. mammoth's own plain text leaves the breaks out."""
    # Word's hyphen that does not break is a hyphen, and its optional one is not seen.
    return "".join(_pieces(document)).replace("\u2011", "-").replace("\xad", "")


def _pieces(element: Any) -> Iterator[str]:
    if isinstance(element, documents.Text):
        yield element.value
    elif isinstance(element, documents.Tab):
        yield "\t"
    for child in getattr(element, "children", ()):
        yield from _pieces(child)
    if isinstance(element, documents.Paragraph | documents.Break):
        yield "\n"


def _text_parts(data: bytes, path: str) -> io.BytesIO:
    """The document with only its text, styles and lists, each small and plain enough to be loaded as a tree."""
    smaller = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(smaller, "w") as kept:
        if _BODY not in archive.namelist():
            raise refusal(path, "unknown-format", "this archive is no Word document; unpack it, or export as text")
        for name, xml in _checked_parts(archive, _TEXT_PARTS.intersection(archive.namelist()), path):
            for unknown, stand_in in _STAND_INS.items():
                xml = unknown.sub(stand_in, xml)
            kept.writestr(name, xml)
    return smaller


def _checked_parts(archive: zipfile.ZipFile, names: Iterable[str], path: str) -> Iterator[tuple[str, bytes]]:
    tags = 0
    for name in sorted(names):
        xml = _unpacked(archive, name, path)
        tags += xml.count(b"<")
        if tags > _MOST_TAGS:
            raise refusal(path, "input-limit", f"the document has more than {_MOST_TAGS:,} XML tags; split it")
        parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = _refuse_entities
        parser.Parse(xml, True)
        yield name, xml


def _unpacked(archive: zipfile.ZipFile, name: str, path: str) -> bytes:
    # The stated size can be trusted: zipfile unpacks no more than that.
    if archive.getinfo(name).file_size > MAX_UNPACKED:
        message = f"the document unpacks to more than the limit of {MAX_UNPACKED // 2**20} MiB; split it"
        raise refusal(path, "input-limit", message)
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed in a way that Word does not use")
    with archive.open(name) as part:
        return part.read(MAX_UNPACKED)


def _refuse_entities(*_: object) -> None:
    raise ValueError("it declares a document type, which Word never does")
