"""Checking the envelope beside a report."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest
from mtp_core.proof.signing.envelope import envelope_beside, is_signed_by, read_envelope
from mtp_core.proof.verify.differences import Recheck
from mtp_core.results.recipes import describe_change
from mtp_core.results.saved import Saved
from mtp_models.dicts.proof_envelope import ProofEnvelope
from mtp_models.dicts.proof_statement import ProofStatement
from mtp_models.dicts.verification import SignatureStatus

if TYPE_CHECKING:
    from mtp_core.proof.signing.keys import PublicKey

_SHORT_DIGEST = 12


def recheck_signature(
    recheck: Recheck, saved: Saved, key: "PublicKey | None", *, with_page: bool = True
) -> SignatureStatus:
    """The signed digests are compared even without a key."""
    if not (saved.file and recheck.manifest and os.path.isfile(envelope_beside(saved.file))):
        if key:
            recheck.add("signature", "", _why_unsigned(saved, recheck))
        return "absent"
    file = envelope_beside(saved.file)
    try:
        envelope, statement = read_envelope(file)
    except DataError as error:
        recheck.add("signature", file.name, f"is damaged: {error}")
        return "invalid"
    if key:
        _recheck_key(recheck, saved, envelope, key, file.name)
    places = {"report": saved.file, "manifest": recheck.manifest}
    if with_page and "page" in statement["predicate"]["files"]:
        places["page"] = saved.page
    _recheck_subjects(recheck, statement, places)
    if recheck.has("signature"):
        return "invalid"
    if key:
        return "valid"
    return "unchecked"


def _why_unsigned(saved: Saved, recheck: Recheck) -> str:
    if not recheck.manifest:
        return "there is none: only a proof report can be signed"
    if not saved.file:
        return "there is none: the envelope lies beside the report's file, so give that file's path"
    return f"there is none: {envelope_beside(saved.file).name} is not beside the report"


def _recheck_key(recheck: Recheck, saved: Saved, envelope: ProofEnvelope, key: "PublicKey", name: str) -> None:
    named, given = saved.value.get("signer"), key.signer
    is_named = named is not None and (named["algorithm"], named["key_sha256"]) == (
        given["algorithm"],
        given["key_sha256"],
    )
    if not is_signed_by(envelope, key):
        message = f"was not signed by this key ({given['key_sha256'][:_SHORT_DIGEST]}…), or was changed since"
        if named and not is_named:
            message += f"; the report names another ({named['key_sha256'][:_SHORT_DIGEST]}…)"
        recheck.add("signature", name, message)
    elif not is_named:
        recheck.add("signature", name, "was signed by this key, but the report does not name it as its signer")


def _recheck_subjects(recheck: Recheck, statement: ProofStatement, places: dict[str, Path]) -> None:
    """A file is found by its role, since the report and its bundle may have been moved or renamed."""
    names = dict(statement["predicate"]["files"])
    digests = {subject["name"]: subject["digest"]["sha256"] for subject in statement["subject"]}
    for role, file in places.items():
        signed = digests.get(str(names[role]))
        if signed is None:
            recheck.add("signature", file.name, "is not among the signed files")
        elif not os.path.isfile(file):
            recheck.add("signature", file.name, "was signed, and is missing")
        elif (current := file_digest(file)) != signed:
            recheck.add("signature", file.name, f"was signed, and {describe_change(signed, current)}")
