"""The one way in which recomputation reaches a file, from inside the bundle; and which metrics a manifest wants."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from mtp_core.base.errors import MtpError
from mtp_core.base.files import file_digest
from mtp_core.base.json_values import JsonPath, value_at
from mtp_core.base.wording import printable, quote
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.values import Memo, Recomputed
from mtp_core.results.metrics import METRICS, SPEECH, computed_as, metrics_of
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.results import Fault
from mtp_core.validation.rules.subject import Subject
from mtp_models.dicts.proof_report import CaveatTopic

T = TypeVar("T")
P = ParamSpec("P")

_LINES_OF_AN_ERROR = 3
# Notices that mean a number rests on part of its evidence. They count in a baseline too, where they help the product.
_GAPS = ("missing-hypothesis", "no-words", "outside-uem", "unpaired", "cut-short", "empty-notes", "skipped-item")
_BASELINE_STEPS = {"baseline", "baselines", "baseline_artifact"}


class Unusable(Exception):
    """A source cannot be used, and a finding already says why."""


class EvidenceReader:
    """Gives the settings and files that a manifest names, and collects in `found` what is learnt from them."""

    def __init__(self, subject: Subject, memo: Memo, encoding: str | None) -> None:
        self.found = Recomputed()
        self.each = subject.each
        self._subject = subject
        self._memo = memo
        self._encoding = encoding

    @property
    def folder(self) -> Path:
        """Asked for only when a file is needed, since a manifest from memory has none."""
        return self._subject.folder

    @property
    def _folder_prefix(self) -> str:
        return os.path.join(self.folder, "")

    def settings(self, *place: str | int) -> Any:
        """The part of the manifest at that place. Raises Unusable if the schema refused any of it."""
        if any(path[: len(place)] == place[: len(path)] for path in self._subject.refused):
            raise Unusable
        return self.declared(*place)

    def declared(self, *place: str | int) -> Any:
        """The part of the manifest at that place, without what the schema refused."""
        return value_at(self._subject.document, place)

    def encoding_of(self, source: str) -> str | None:
        named: str | None = self.settings(SECTION, source, "encoding")
        return named or self._encoding

    def is_declared(self, *place: str | int) -> bool:
        """A refused value counts too: null is how an author asks `fill` for a number."""
        return self.declared(*place) is not None or place in self._subject.refused

    def path(self, *place: str | int, may_be_folder: bool = False) -> Path:
        """The file that is named at that place. Raises Unusable if it cannot be read."""
        name: str = self.settings(*place)
        if problem := self._why_unreadable(name, may_be_folder=may_be_folder):
            self.refuse(place, problem)
            raise Unusable
        return self._subject.folder / name

    def admit(self, path: Path, place: JsonPath) -> None:
        """Check a file or a folder that is named by the file at the place, and have the report hash it."""
        name = Path(os.path.relpath(path, self.folder)).as_posix()
        if problem := self._why_unreadable(name, may_be_folder=True):
            self.refuse(place, problem)
            raise Unusable
        self.found.listed_files.add(name)

    def is_known_source(self, name: str) -> bool:
        return name in self._subject.contract.vocabulary("Recompute")

    def _why_unreadable(self, name: str, *, may_be_folder: bool) -> str | None:
        named = BundleFile(self._subject.folder, name)
        if named.is_inside and named.path == self._subject.folder:
            return f"{quote(name)} is the whole bundle, with the manifest in it; name a file or a subfolder"
        try:
            files = [named]
            if may_be_folder:
                files = list(named.contents())
            if not files:
                return f"{quote(name)} is empty"
            return next((file.unreadable for file in files if file.unreadable), None)
        except OSError as error:
            return f"{quote(name)} cannot be read: {error.strerror}"

    def once(self, compute: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """The result of the call, which is made only the first time. Its arguments must have a full `repr`."""
        return self.remembered((compute.__name__, arguments, options), partial(compute, *arguments, **options))

    def remembered(self, key: object, compute: Callable[[], T]) -> T:
        if repr(key) not in self._memo:
            self._memo[repr(key)] = compute()
        result: T = self._memo[repr(key)]
        return result

    def attempt(self, place: JsonPath, compute: Callable[[], T]) -> T | None:
        """What `compute` gives; or None, with a finding at the place, if the evidence is at fault."""
        try:
            return compute()
        except Unusable:
            pass
        except (MtpError, OSError) as error:
            self.refuse(place, "; ".join(self.portable(str(error)).split("\n")[:_LINES_OF_AN_ERROR]))
        return None

    def refuse(self, place: JsonPath, message: str) -> None:
        self._add(Fault("recompute-evidence", place, message))

    def names(self, *paths: Path | None) -> tuple[str, ...]:
        """The paths as the manifest would give them."""
        return tuple(dict.fromkeys(path.relative_to(self._subject.folder).as_posix() for path in paths if path))

    def pass_on(self, notices: Iterable[Mapping[str, Any]], place: JsonPath, harmless: Collection[str] = ()) -> None:
        """Keep what a scorer said of the evidence that is named at the place: a gap as a warning, else as a remark."""
        for notice in notices:
            where = ":".join(str(part) for part in (notice["path"], notice["line"]) if part) or self.declared(*place)
            text = printable(self.portable(f"{where}: {notice['message']}"))
            if notice["rule"] in _GAPS and notice["rule"] not in harmless:
                self._add(Fault("evidence-incomplete", place, text))
            else:
                self.remark(text)

    def remark(self, text: str) -> None:
        if text not in self.found.remarks:
            self.found.remarks.append(text)

    def add_finding(self, rule: str, place: JsonPath, message: str) -> None:
        """Add a finding. The contract gives the rule's severity."""
        self._add(Fault(rule, place, message))

    def caveat(self, topic: CaveatTopic, message: str) -> None:
        if not any(caveat["message"] == message for caveat in self.found.caveats):
            self.found.caveats.append({"topic": topic, "message": message})

    def warn_if_copied(self, references: Iterable[Path], outputs: Iterable[Path], place: JsonPath) -> None:
        by_digest = {
            self.once(file_digest, file): file for file in references if file.is_file() and file.stat().st_size
        }
        copies = [file for file in outputs if file.is_file() and self.once(file_digest, file) in by_digest]
        if not copies:
            return
        copy, original = copies[0], by_digest[self.once(file_digest, copies[0])]
        name = quote(self.names(copy)[0])
        if copy.samefile(original):
            self.add_finding(
                "evidence-incomplete", place, f"{name} is also the reference, so it is compared with itself"
            )
            return
        message = f"{name} is a byte-for-byte copy of {quote(self.names(original)[0])}, so it measures nothing"
        if len(copies) > 1:
            message += f"; {len(copies):,} outputs are such copies"
        # A perfect baseline cannot make the product look better.
        if _BASELINE_STEPS.intersection(place):
            self.remark(message)
        else:
            self.add_finding("evidence-copied", place, message)

    def _add(self, fault: Fault) -> None:
        if fault not in self.found.faults:
            self.found.faults.append(fault)

    def portable(self, value: Any) -> Any:
        """Text or JSON with each path counted from the bundle, so that it still holds after a move."""
        if isinstance(value, dict):
            return {self.portable(key): self.portable(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.portable(item) for item in value]
        if isinstance(value, str) and self._folder_prefix != os.sep:
            return value.replace(self._folder_prefix, "")
        return value


def headline_metrics(evidence: EvidenceReader) -> list[str]:
    """The measured members of `metrics`: the required ones, and the optional ones that the manifest declares."""
    contract = get_contract(MANIFEST)
    required = contract.vocabulary("DetailedMetric")
    measured = contract.vocabulary("MeasuredMetric")
    return [name for name in measured if name in required or evidence.is_declared("metrics", name)]


def route_metrics(evidence: EvidenceReader, row: JsonPath) -> list[str]:
    """The same for the `metrics` of a parity row."""
    definition = get_contract(MANIFEST).definition("RouteMetrics")
    metrics = [name for name in definition["properties"] if name in METRICS]
    return [name for name in metrics if name in definition["required"] or evidence.is_declared(*row, "metrics", name)]


def speech_metrics(names: Iterable[str]) -> list[str]:
    """Those that `mtp score` computes."""
    return [name for name in names if computed_as(name) in metrics_of(SPEECH)]
