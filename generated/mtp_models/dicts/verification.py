# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypedDict

from .common import Count
from .proof_report import Signer


class Addition(TypedDict):
    """
    One thing that an earlier release did not say.
    """

    what: Literal["finding", "value", "member"]
    """
    A warning or a remark; a verdict or a number that is judged otherwise today; or a new member.
    """
    name: str
    """
    A JSON Pointer, in which `*` stands for any row or key.
    """
    message: str
    """
    What today's rules say.
    """


class Change(TypedDict):
    """
    One difference.
    """

    what: Literal["file", "value", "finding", "unchecked", "signature", "rerun"]
    """
    A file; a value of the report; a fault that the manifest now has; something that could not be rechecked; the signature; or a system that was run again.
    """
    name: str
    """
    The file's path, or a JSON Pointer.
    """
    message: str
    """
    What it was, and what it is.
    """


class Verification(TypedDict):
    """
    What `mtp verify --format json` prints.
    """

    kind: Literal["mtp.verification.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether everything was rechecked, and nothing differs.
    """
    contract: str
    """
    The contract of the report or the result.
    """
    bundle: str | None
    """
    The folder in which its files were looked for.
    """
    files: Count
    """
    How many files were hashed again.
    """
    numbers: Count
    """
    How many numbers and verdicts were computed again.
    """
    verified: bool | None
    """
    Whether it passed, and is a proof report that is `verified`. Null for a result.
    """
    is_elsewhere: NotRequired[bool]
    """
    Whether a report was moved away from its bundle, so that the one at its first place was checked.
    """
    changes: list[Change]
    """
    What differs, or could not be rechecked.
    """
    page: NotRequired[Literal["drawn_again", "figures", "skipped", "absent"]]
    """
    How the page beside a report or a run's result was checked. `drawn_again`: in full. `figures`: an earlier release drew it, so only its figures and verdicts were. `skipped`: the document itself does not hold.
    """
    signature: NotRequired[Literal["valid", "invalid", "unchecked", "absent"]]
    """
    `valid`: the given key signed these files. `invalid`: it did not, or a signed file has changed. `unchecked`: there is an envelope, and no key was given. `absent`: there is no envelope.
    """
    signer: NotRequired[Signer]
    """
    The key that the report names, if it names one. This is the report's own word unless `signature` is `valid`.
    """
    made_by: NotRequired[str | None]
    """
    The release that made the document, by the document's own word.
    """
    is_from_earlier_release: NotRequired[bool]
    """
    Whether `made_by` is an earlier release, so that the document was held to that release's rules.
    """
    additions: NotRequired[list[Addition]]
    """
    What today's rules would add to a document of an earlier release. None of it fails the verification.
    """
