"""The CSV file that says which hypothesis belongs to which meeting and system."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from mtp_core.base.files import PathLike, real_path
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.tables import find_table
from mtp_core.base.wording import closest, listing, quote
from mtp_core.transcripts.text_files import read_text
from mtp_core.transcripts.times import Damage, read_clock, read_number

_REQUIRED = ("meeting", "system", "reference", "hypothesis")
_COLUMNS = {
    "meeting": ("meeting", "meetingid", "recording"),
    "system": ("system", "vendor"),
    "reference": ("reference", "ref", "referencefile"),
    "hypothesis": ("hypothesis", "hyp", "hypothesisfile"),
    "offset": ("offset", "offsets", "offsetseconds", "timeoffset"),
    "speaker_map": ("speakermap",),
    "source_recording": ("sourcerecording",),
    "tags": ("tags", "tag"),
}
_RULE = "pairs-file"
NO_OFFSET = "none"
"""In the column `offset`: none is looked for. Unlike 0, it does not say where a file with clock times starts."""


@dataclass(frozen=True, kw_only=True)
class PairRow:
    line: int
    meeting: str
    system: str
    reference: Path | None
    hypothesis: Path | None
    offset: int | None
    keeps_its_clock: bool
    speaker_map: dict[str, str]
    tags: list[str]
    source: str | None
    files: list[Path]
    """All that the row names."""


def read_pairs(path: PathLike, encoding: str | None = None, *, within: Path | None = None) -> list[PairRow]:
    """`within` is a folder outside which the file may name nothing."""
    text, name, _ = read_text(path, encoding)
    table = find_table(text, _COLUMNS, required=_REQUIRED)
    if table is None:
        raise refusal(name, _RULE, f"the first row must name the columns {listing(_REQUIRED)}")
    faults: list[Finding] = []

    def report(line: int, message: str) -> None:
        faults.append(Finding(severity="error", rule=_RULE, path=name, line=line, message=message))

    for column in table.columns:
        if column not in _COLUMNS and (meant := _meant_column(column)):
            report(table.header_line, f"the column {quote(column)} would be read as a tag; did you mean `{meant}`?")
    accepted = _AcceptedRows()
    for line, cells in table.rows(report):
        try:
            accepted.add(
                _row(
                    line, {column: cell.strip() for column, cell in cells.items()}, Path(path).parent, within, encoding
                )
            )
        except Damage as damage:
            report(line, str(damage))
    if not faults:
        for row in accepted.rows.values():
            if row.meeting not in accepted.references:
                report(row.line, f"no row gives a `reference` for {quote(row.meeting)}")
    if faults:
        raise InvalidInput(faults)
    if not accepted.rows:
        raise refusal(name, _RULE, "the file has no rows", table.header_line)
    return list(accepted.rows.values())


class _AcceptedRows:
    """The rows so far. A new one must agree with them."""

    def __init__(self) -> None:
        self.rows: dict[tuple[str, str], PairRow] = {}
        self.references: dict[str, Path] = {}
        self._sources: dict[str, str] = {}
        self._tag_values: dict[tuple[str, str], str] = {}

    def add(self, row: PairRow) -> None:
        meeting = quote(row.meeting)
        if earlier := self.rows.get((row.meeting, row.system)):
            raise Damage(f"line {earlier.line} already gives {quote(row.system)} for {meeting}")
        self.rows[row.meeting, row.system] = row
        if row.reference and not self.references.setdefault(row.meeting, row.reference).samefile(row.reference):
            raise Damage(f"{meeting} has another reference above; every system must meet the same one")
        if row.source and self._sources.setdefault(row.meeting, row.source) != row.source:
            raise Damage(f"{meeting} has another `source_recording` above; a meeting is a copy of one recording")
        for tag in row.tags:
            key, _, value = tag.partition("=")
            if self._tag_values.setdefault((row.meeting, key), value) != value:
                raise Damage(f"{meeting} has another {quote(key)} above; a tag belongs to the whole meeting")


def _meant_column(heading: str) -> str | None:
    if "map" in heading.lower():
        return "speaker_map"
    if "offset" in heading.lower():
        return "offset"
    return closest(heading, ["offset"])


def read_speaker_map(text: str, folder: Path, encoding: str | None = None) -> dict[str, str]:
    """`spk_0=Ann Lee; spk_1=Bo`, a JSON object, or the path of a file that holds one."""
    try:
        if _names_a_file(text):
            text = read_text(folder / text, encoding).text.strip()
        return _parse_speaker_map(text)
    except InvalidInput as error:
        raise Damage(str(error)) from None
    except (OSError, ValueError, AttributeError, RecursionError):
        raise Damage(f"{quote(text)} is no speaker map; write `spk_0=Ann; spk_1=Bo`, or name a JSON file") from None


def _names_a_file(speaker_map: str) -> bool:
    return speaker_map.lower().endswith(".json") and "=" not in speaker_map


def _parse_speaker_map(text: str) -> dict[str, str]:
    if text.startswith("{"):
        entries = list(json.loads(text).items())
    else:
        entries = [tuple(entry.split("=")) for entry in re.split(r"[;\n]", text) if entry.strip()]
    # Encoding a name refuses a lone surrogate in it.
    names = {label.strip(): name.strip().encode().decode() for label, name in entries}
    if len(names) < len(entries) or not all(names.values()):
        raise ValueError("a label is given twice, or has no name")
    return names


def read_offset(text: str) -> int:
    """Seconds, as `-4.2`, `4,2 s` or `0:04`."""
    plain = re.sub(r"(?<=\d) ?s$", "", text.replace("−", "-").removeprefix("+"))
    if ":" in plain:
        return read_clock(plain)
    return read_number(plain.replace(",", "."))


def _row(line: int, cells: dict[str, str], folder: Path, within: Path | None, encoding: str | None) -> PairRow:
    if empty := [column for column in ("meeting", "system") if not cells[column]]:
        raise Damage(f"{listing(empty)} must not be empty")
    tags = [tag.strip() for tag in re.split("[;,|]", cells.get("tags", "")) if tag.strip()]
    for column, cell in cells.items():
        if column and cell and column not in _COLUMNS:
            tags.append(f"{column}={cell}")
    reference, hypothesis = _file(cells["reference"], folder, within), _file(cells["hypothesis"], folder, within)
    speaker_map, map_file = cells.get("speaker_map", ""), None
    if within and _names_a_file(speaker_map):
        map_file = _file(speaker_map, folder, within)
    keeps_its_clock = cells.get("offset", "").lower() == NO_OFFSET
    return PairRow(
        line=line,
        meeting=cells["meeting"],
        system=cells["system"],
        reference=reference,
        hypothesis=hypothesis,
        offset=read_offset(cells["offset"]) if cells.get("offset") and not keeps_its_clock else None,
        keeps_its_clock=keeps_its_clock,
        speaker_map=read_speaker_map(speaker_map, folder, encoding),
        tags=tags,
        source=cells.get("source_recording") or None,
        files=[file for file in (reference, hypothesis, map_file) if file],
    )


def _file(cell: str, folder: Path, within: Path | None) -> Path | None:
    if not cell:
        return None
    for spelling in cell, cell.replace("\\", "/"):
        if within and (os.path.isabs(spelling) or not real_path(folder / spelling).is_relative_to(within)):
            raise Damage(f"{quote(cell)} is absolute or leaves the bundle, so it is not read")
        if within and (folder / spelling).is_fifo():
            raise Damage(f"{quote(cell)} is not a regular file")
        if os.path.exists(folder / spelling):
            return folder / spelling
    raise Damage(f"there is no file {quote(cell)}; paths start from the folder of this file")
