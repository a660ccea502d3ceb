"""Opening what mtp saved earlier: a report or a result."""

import errno
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing, printable
from mtp_core.results.kinds import KINDS, REPORT_NAME, ResultKind, kind_of_result
from mtp_core.results.migration import migrate
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.documents import DocumentSource, read_document
from mtp_core.validation.validator import check_document, value_if_valid
from mtp_models.dicts.proof_report import EvidenceDigest
from mtp_models.dicts.result import FindingRow, MeasurementRow, ScoreGate


class Saved(NamedTuple):
    """A report or a result that is valid under its contract, with all the members that this release writes."""

    kind: ResultKind
    value: JsonObject
    file: Path | None
    stored: Mapping[str, Any] = {}
    """As it is in the file, if it was read."""

    @property
    def unknown_members(self) -> list[str]:
        """Those at its top that its contract does not name, such as a user's own."""
        known = get_contract(self.kind.contract).root["properties"]
        return [name for name in self.value if name not in known]

    @property
    def measurements(self) -> list[MeasurementRow]:
        return list(self.value["measurements"])

    @property
    def gates(self) -> list[ScoreGate]:
        return list(self.value["gates"])

    @property
    def findings(self) -> list[FindingRow]:
        return list(self.value["findings"])

    @property
    def folder(self) -> Path | None:
        return self.file.parent if self.file else None

    @property
    def page(self) -> Path:
        """Where the page of a saved report or run is written."""
        if self.file is None:
            raise UsageError("a document in memory has no page beside it")
        return self.file.with_suffix(".html")

    @property
    def systems(self) -> list[JsonObject]:
        if self.kind.systems == "list":
            return list(self.value["systems"])
        if self.kind.systems == "one":
            return [self.value]
        return []


def read_saved(source: DocumentSource, kinds: Sequence[ResultKind], purpose: str) -> Saved:
    """Read a result of one of the kinds. `purpose` ends the sentence that refuses another: "... can be shown"."""
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):
        source = _result_in(source)
    document = read_document(source)
    validation = check_document(document, contract=None, lane=None)
    name = printable(document.name or "this")
    contracts = dict.fromkeys(kind.contract for kind in kinds)
    if not validation.contract and not document.failure:
        raise DataError(f"{name}: this is no report or result of mtp")
    if validation.contract and validation.contract not in contracts:
        raise UsageError(f"{name} is a `{validation.contract}`; only a {listing(contracts, 'or')} can be {purpose}")
    value = value_if_valid(document, validation)
    kind = kind_of_result(str(validation.contract), value)
    return Saved(kind, migrate(kind, value), document.file, value)


def read_baseline(source: DocumentSource, kind: ResultKind) -> Saved:
    kinds = [other for other in KINDS if other.contract in (kind.contract, *kind.baselines)]
    return read_saved(source, kinds, f"the baseline of `mtp {kind.command}`")


def _result_in(folder: PathLike) -> Path:
    for kind in KINDS:
        if kind.file_name and os.path.isfile(Path(folder, kind.file_name)):
            return Path(folder, kind.file_name)
    advice = "give the output folder of a command"
    if below := sorted(Path(folder).glob(f"*/{REPORT_NAME}")):
        advice = f"did you mean {printable(str(below[0].parent))}?"
    raise UsageError(f"{printable(os.fspath(folder))} holds no report or result; {advice}")


def existing_bundle(bundle: PathLike | None) -> Path | None:
    if bundle is None:
        return None
    if not os.path.exists(bundle):
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", os.fspath(bundle))
    return Path(bundle)


def digests_in(report: Mapping[str, Any]) -> list[EvidenceDigest]:
    return [*report.get("evidence_digests", {}).values(), *report.get("file_digests", {}).values()]
