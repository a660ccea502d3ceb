"""Opening what mtp saved earlier: a report or a result."""

import errno
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing, printable
from mtp_core.validation.documents import read_document
from mtp_core.validation.validator import check_document, value_if_valid

REPORT_NAME = "meeting-transcription-proof-report.json"
OVERALL_NAME = "overall.json"


class Saved(NamedTuple):
    contract: str
    value: JsonObject
    file: Path | None

    @property
    def folder(self) -> Path | None:
        return self.file.parent if self.file else None

    @property
    def systems(self) -> list[JsonObject]:
        """A result for one system is that system. A report, or a result about calls, has none."""
        if self.contract in ("score_result", "notes_comparison", "judge_comparison"):
            return list(self.value["systems"])
        return [self.value] if self.contract in ("notes_result", "judge_overall") else []


def read_saved(source: Any, contracts: Sequence[str], purpose: str) -> Saved:
    """A folder stands for the report, or the judge's result, that is in it."""
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):
        inside = next(filter(os.path.isfile, (Path(source, name) for name in (REPORT_NAME, OVERALL_NAME))), None)
        if inside is None:
            raise UsageError(f"{printable(os.fspath(source))} holds no report; give the output folder of `mtp report`")
        source = inside
    document = read_document(source)
    result = check_document(document, contract=None, lane=None)
    name = printable(document.name or "this")
    if not result.contract and not document.failure:
        raise DataError(f"{name}: this is no report or result of mtp")
    if result.contract and result.contract not in contracts:
        raise UsageError(f"{name} is a `{result.contract}`; only a {listing(contracts, 'or')} can be {purpose}")
    return Saved(str(result.contract), value_if_valid(document, result), document.file)


def existing_bundle(bundle: PathLike | None) -> Path | None:
    if bundle is not None and not os.path.exists(bundle):
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", os.fspath(bundle))
    return None if bundle is None else Path(bundle)


def digests_in(report: JsonObject) -> list[JsonObject]:
    return [*report.get("evidence_digests", {}).values(), *report.get("file_digests", {}).values()]
