# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Count
from .proof_report import Signer

PageStatus: TypeAlias = Literal["drawn_again", "figures", "earlier", "skipped", "absent"]
"""
`drawn_again`: in full. `earlier`: an earlier release drew it, so only a signature vouches for it. `skipped`: the document itself does not hold. `figures` is only in verifications that 0.2 stored.
"""


SignatureStatus: TypeAlias = Literal["valid", "invalid", "unchecked", "absent"]
"""
`valid`: the given key signed these files. `invalid`: it did not, or a signed file has changed. `unchecked`: there is an envelope, and no key was given. `absent`: there is no envelope.
"""


AdditionKind: TypeAlias = Literal["finding", "value", "member"]
"""
A warning, a caveat or a remark; something about a stored value; or a member.
"""


ChangeKind: TypeAlias = Literal["file", "value", "finding", "unchecked", "signature", "rerun"]
"""
A file; a value of the report; a fault that the manifest now has; something that could not be rechecked; the signature; or a system that was run again.
"""


class RerunWords(TypedDict):
    """
    Word edits between two sets of transcripts, as shares of the longer one.
    """

    changed: float
    """
    From the stored transcripts to the new ones.
    """
    varying: float
    """
    Between the two new passes.
    """
    allowed: float
    """
    The most that `changed` may be.
    """
    passed: bool
    """
    Whether it is no more.
    """


class RerunRate(TypedDict):
    """
    One metric on the recordings that were run.
    """

    metric: str
    """
    Its id.
    """
    stored: float
    """
    The rate of the stored transcripts.
    """
    rerun: float | None
    """
    The mean rate of the new passes; null if their transcripts lack what the metric needs.
    """
    allowed: float
    """
    How far the two may be apart: the tolerance, and two standard errors of the system's own variation.
    """
    passed: bool
    """
    Whether they are no further apart, and the sample rules out a gap of 3 points beyond the tolerance.
    """
    recordings_needed: NotRequired[Count]
    """
    Only if the sample cannot decide: about how many recordings would.
    """


class Addition(TypedDict):
    """
    One thing that the document does not say.
    """

    what: AdditionKind
    """
    What it is about.
    """
    name: str
    """
    A JSON Pointer.
    """
    message: str
    """
    What today's rules say.
    """


class Change(TypedDict):
    """
    One difference.
    """

    what: ChangeKind
    """
    What it is about.
    """
    name: str
    """
    The file's path, or a JSON Pointer.
    """
    message: str
    """
    What it was, and what it is.
    """


class Rerun(TypedDict):
    """
    A system's new transcripts against its stored ones. A recording that differs is run a second time.
    """

    system: str
    """
    Its name, as the caller gave it.
    """
    passed: bool
    """
    Whether the new transcripts bear out the stored ones.
    """
    recordings: list[str]
    """
    Those that were run.
    """
    stored_recordings: Count
    """
    How many there are in all.
    """
    unchanged: Count
    """
    How many came out with the stored words and errors.
    """
    varying: Count
    """
    How many differed between the two new passes.
    """
    recovered: NotRequired[list[str]]
    """
    Those that are stored as failures, and gave a transcript. They are not compared.
    """
    failures: dict[str, str]
    """
    By recording: why the system gave no transcript, where a stored one is.
    """
    words: RerunWords | None
    """
    How the words differ; null if there are none.
    """
    rates: list[RerunRate]
    """
    How the rates differ.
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
    page: NotRequired[PageStatus]
    """
    How the page beside a report or a run's result was checked.
    """
    signature: NotRequired[SignatureStatus]
    """
    How the envelope beside a report was checked.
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
    Whether the document says that an earlier release made it. Today's rules apply all the same.
    """
    additions: NotRequired[list[Addition]]
    """
    What this release says of the files, and the document does not. None of it fails the verification.
    """
    reruns: NotRequired[list[Rerun]]
    """
    Each system that was run again.
    """
