"""`verify`."""

import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.options import option
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__
from mtp_core.proof.verify.differences import Recheck
from mtp_core.proof.verify.pages import recheck_page
from mtp_core.proof.verify.signatures import recheck_signature
from mtp_core.results.kinds import KINDS, REPORT, RUN
from mtp_core.results.migration import is_from_earlier_release, version_of
from mtp_core.results.provenance import why_files_stay_unread
from mtp_core.results.saved import Saved, existing_bundle, read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.verification import PageStatus, Rerun, SignatureStatus, Verification

Verifier: TypeAlias = Callable[[Saved, Path | None], Recheck]
"""Checks one kind of result against its files. The path is the bundle, if the caller named one."""


def verify(
    saved: DocumentSource,
    *,
    bundle: PathLike | None = None,
    key: PathLike | None = None,
    rerun: Mapping[str, str | Callable[[Path], Any]] | None = None,
    sample: int | None = None,
    tolerance: float = 0.02,
    timeout_s: float | None = None,
    base_url: str | None = None,
    language: str | None = None,
    progress: Progress | None = None,
    on_failure: Callable[[str, str], None] | None = None,
) -> Verification:
    """Check a proof report, or a result of `score`, `run` or `notes`, against its files.

    Args:
        saved: Its path, its folder, or the parsed JSON. Only a path leads to its page and its signature.
        bundle: The folder in which the manifest or the inputs are now, if they were moved. JSON that was
            parsed elsewhere needs it: no file is read on its word alone.
        key: The PEM file of a public key. The report then holds only if that key signed it.
        rerun: By name, systems as `run` takes them. Each is run on the audio of the report or the run, and must bear
            out its stored transcripts. Nothing that a file names is ever run.
        sample: How many recordings to run, chosen at random. By default, all.
        tolerance: How far a new rate may be from the stored one, beyond the system's own variation.
        timeout_s: The time that a system has for one recording.
        base_url: The endpoint of `openai:` systems.
        language: For `whisper:` and `openai:` systems, a code such as `en`. By default they detect it.
        progress: Is called with the number of recordings that are done, and of all that are being run.
        on_failure: Is called with a recording on which a system failed, and the last line that it printed. That line
            may hold a secret, so the result leaves it out.

    Raises:
        InvalidDocument: It is damaged. Whatever else differs is a row in `changes`.
        UsageError: It is another kind of document, or the key or a system cannot be used.
    """
    folder, public_key = existing_bundle(bundle), None
    if key is not None:
        from mtp_core.proof.signing.keys import read_public_key  # Only a key needs `cryptography`.

        public_key = read_public_key(key)
    document = read_saved(saved, [kind for kind in KINDS if kind.verifier], "verified")
    if reason := why_files_stay_unread(saved, bundle):
        raise UsageError(reason)
    plan = None
    if rerun:
        from mtp_core.proof.verify import reruns  # Only a rerun needs the runner.

        if document.kind not in (REPORT, RUN):
            raise UsageError("only a proof report and a result of `mtp run` on a suite have audio to run a system on")
        systems = reruns.choose_systems(rerun, base_url=base_url, language=language)
        plan = reruns.RerunPlan(
            systems=systems,
            sample=sample,
            tolerance=tolerance,
            timeout_s=timeout_s,
            progress=progress,
            on_failure=on_failure,
        )
    elif sample is not None:
        raise UsageError(f"a sample needs a system to run again; give {option('rerun')}")

    verifier: Verifier = pkgutil.resolve_name(f"mtp_core.proof.verify.{document.kind.verifier}")
    recheck = verifier(document, folder)
    page = recheck_page(recheck, document, folder)
    signature = recheck_signature(recheck, document, public_key)
    compared = []
    if plan:
        compared = reruns.rerun_systems(recheck, document, folder, plan)
    return _verification(document, recheck, page, signature, compared)


def _verification(
    document: Saved, recheck: Recheck, page: PageStatus, signature: SignatureStatus, reruns: list[Rerun]
) -> Verification:
    passed = not recheck.changes
    verified = None
    if recheck.claims_verified is not None:
        verified = passed and recheck.claims_verified
    verification: Verification = {
        "kind": "mtp.verification.v1",
        "mtp_version": __version__,
        "passed": passed,
        "verified": verified,
        "contract": document.kind.contract,
        "bundle": str(recheck.bundle) if recheck.bundle else None,
        "is_elsewhere": recheck.is_elsewhere,
        "files": len(recheck.files),
        "numbers": recheck.numbers,
        "changes": recheck.changes,
        "page": page,
        "signature": signature,
        "made_by": version_of(document.value),
        "is_from_earlier_release": is_from_earlier_release(document.stored),
        "additions": recheck.additions,
        "reruns": reruns,
    }
    if recheck.manifest and "signer" in document.value:
        verification["signer"] = document.value["signer"]
    return verification
