"""The real lane's rules about the files that a manifest names."""

from collections.abc import Iterator

from mtp_core.base.wording import quote
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.file_types import type_mismatch
from mtp_core.validation.findings import Fault
from mtp_core.validation.routes import follow
from mtp_core.validation.rules.subject import Subject


def evidence_is_sound(subject: Subject) -> Iterator[Fault]:
    first_use = {}
    if subject.file:
        first_use[BundleFile(subject.folder, str(subject.file)).identity] = "the manifest itself"
    for kind, member in subject.contract.definition("Evidence")["properties"].items():
        for path, name in subject.each(f"/evidence/{kind}"):
            file = BundleFile(subject.folder, name)
            if absence := file.absence:
                yield Fault("evidence-file-exists", path, absence)
            elif file.identity in first_use:
                message = f"{quote(name)} is {first_use[file.identity]}; give each kind of evidence its own file"
                yield Fault("evidence-reused", path, message)
            elif not file.is_inside:
                yield Fault("evidence-outside-bundle", path, str(file.unreadable))
            elif not file.size:
                yield Fault("evidence-empty", path, f"{quote(name)} has no bytes; supply the real file")
            elif mismatch := type_mismatch(file.path, name, is_binary=member.get("x-binary", False)):
                yield Fault("evidence-wrong-type", path, f"{quote(name)} {mismatch}; supply the real file")
            first_use.setdefault(file.identity, f"also the `{kind}` evidence")


def named_files_exist(subject: Subject) -> Iterator[Fault]:
    for route, _ in subject.contract.marks("x-file"):
        for path, name in follow(subject.document, route):
            if not isinstance(name, str) or not name.strip():
                continue
            file = BundleFile(subject.folder, name)
            # A baseline that is recomputed may have a file for each meeting.
            is_corpus = path[0] == "baseline_comparisons" and "recompute" in subject.document and file.is_folder
            if file.absence and not is_corpus:
                yield Fault("referenced-file-missing", path, file.absence)


RULES = (evidence_is_sound, named_files_exist)
