"""Recomputation as a rule of validation. Nothing heavy is imported unless a manifest asks for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath, value_at
from mtp_core.base.wording import quote, suggestion
from mtp_core.proof.recompute.places import ROWS_OF, SECTION
from mtp_core.proof.recompute.values import Memo, Recomputed, Value, mismatch
from mtp_core.validation.contracts import MANIFEST
from mtp_core.validation.lanes import REAL_LANE, SCOPED_LANE
from mtp_core.validation.results import Fault
from mtp_core.validation.rules.subject import NoFolder, Subject
from mtp_models.dicts.proof_report import Recomputation as Status


@dataclass
class Recomputation:
    """Keeps what it computed, for the report and for `fill`."""

    is_wanted: bool = True
    encoding: str | None = None
    """For the sources that name none."""
    status: Status | None = None
    found: Recomputed = field(default_factory=Recomputed)
    memo: Memo = field(default_factory=dict)
    """Share it with a later check of the same bundle, and no evidence is measured twice."""

    def __call__(self, subject: Subject) -> Iterator[Fault]:
        if not subject.contract.name.startswith(MANIFEST):
            return
        section = (subject.document or {}).get(SECTION)
        if not self.is_wanted:
            self.status = "skipped"
        elif section is None:
            self.status = "absent"
        else:
            self.status = "done"
        if section is None:
            return
        yield from _unknown_members(section, subject.contract.definition("Recompute"), (SECTION,))
        is_scoped = subject.contract.name.endswith(SCOPED_LANE)
        if not is_scoped:
            yield from _unknown_rows(subject, section)
        if self.is_wanted:
            from mtp_core.proof.recompute.evidence import EvidenceReader
            from mtp_core.proof.recompute.quality import overstatements
            from mtp_core.proof.recompute.real_lane import recompute
            from mtp_core.proof.recompute.scoped_lane import recompute_claims

            evidence = EvidenceReader(subject, self.memo, self.encoding)
            try:
                if is_scoped:
                    recompute_claims(subject, evidence)
                else:
                    recompute(subject, evidence)
            except NoFolder:
                self.status = "skipped"
                raise
            self.found = evidence.found
            yield from self.found.faults
            mismatches = list(_mismatches(subject.document, self.found.values))
            yield from mismatches
            # A wrong number is the one mistake, and the quality may be right once it is mended.
            if subject.contract.name.endswith(REAL_LANE) and not mismatches:
                yield from overstatements(subject.document, self.found.quality)
        for path, passed in subject.each("/adversarial_cases/*/passed"):
            if passed is False and path not in self.found.values:
                yield Fault("adversarial-failed", path[:2], "this case is declared to have failed")


def _mismatches(manifest: JsonObject, values: dict[JsonPath, Value]) -> Iterator[Fault]:
    at_fault = set()
    for path, value in values.items():
        declared = value_at(manifest, path)
        # A row's `passed` follows from its score, so a wrong score is the one mistake.
        if declared is None or (path[-1] == "passed" and path[:-1] in at_fault):
            continue
        if message := mismatch(declared, value):
            at_fault.add(path[:-1])
            yield Fault("metric-mismatch", path, message)


def _unknown_members(value: Any, node: JsonObject, path: JsonPath) -> Iterator[Fault]:
    """Elsewhere unknown members are free. Here a slip would silently change how a number is computed."""
    if not isinstance(value, dict):
        return
    for name, member in value.items():
        if inner := node.get("additionalProperties") or node.get("properties", {}).get(name):
            yield from _unknown_members(member, inner, (*path, name))
        elif not name.startswith(("x-", "x_", "$")):
            advice = suggestion(name, node["properties"], otherwise="remove it")
            yield Fault("recompute-unknown", (*path, name), f"{quote(name)} is no setting, and has no effect; {advice}")


def _unknown_rows(subject: Subject, section: JsonObject) -> Iterator[Fault]:
    for source, rows in ROWS_OF.items():
        ids = frozenset(id_ for _, id_ in subject.each(f"/{rows}/*/id"))
        for id_ in section.get(source, ()):
            if id_ not in ids:
                advice = suggestion(id_, ids, otherwise="remove it")
                message = f"no row of `{rows}` has the id {quote(id_)}; {advice}"
                yield Fault("recompute-unknown", (SECTION, source, id_), message)
    stressors = frozenset(name for _, name in subject.each("/stressors/*"))
    for name in section.get("stressors", ()):
        if name not in stressors:
            advice = suggestion(name, stressors, otherwise="add it there")
            message = f"`stressors` does not list {quote(name)}; {advice}"
            yield Fault("recompute-unknown", (SECTION, "stressors", name), message)
