"""The text of a Word document."""

import io
import zipfile
import zlib
from xml.parsers import expat

from mtp_core.base.notices import InvalidInput, refusal

MAX_UNPACKED = 64 * 2**20

_BODY = "word/document.xml"
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# These elements hold copies of other text, deleted text, or paragraph settings.
_HIDDEN = ("Fallback", "moveFrom", "del", "pPr")
_FAILURES = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, LookupError, RuntimeError, ValueError)


def docx_text(data: bytes, path: str) -> str:
    """Each paragraph and each break ends a line."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if _BODY not in archive.namelist():
                raise refusal(path, "unknown-format", "this archive is no Word document; unpack it, or export as text")
            # The stated size can be trusted: zipfile unpacks no more than that.
            if archive.getinfo(_BODY).file_size > MAX_UNPACKED:
                message = f"the document unpacks to more than the limit of {MAX_UNPACKED // 2**20} MiB; split it"
                raise refusal(path, "input-limit", message)
            if archive.getinfo(_BODY).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is packed in a way that Word does not use")
            with archive.open(_BODY) as body:
                return _Body().read(body.read(MAX_UNPACKED))
    except InvalidInput:
        raise
    except _FAILURES as error:
        raise refusal(
            path, "damaged", f"the Word document is damaged or cut short ({error}); export it again"
        ) from None


class _Body:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._is_text = False
        self._hidden_depth = 0

    def read(self, xml: bytes) -> str:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartDoctypeDeclHandler = self._refuse_entities
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler = self._take
        parser.Parse(xml, True)
        return "".join(self._pieces)

    def _refuse_entities(self, *_: object) -> None:
        raise ValueError("it declares a document type, which Word never does")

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
