# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Sha256
from .dataset_list import DatasetTerms


class LockedRow(TypedDict):
    """
    One row's hashes.
    """

    row_id: str
    """
    The meeting, and the query or item.
    """
    content_sha256: str
    """
    Of the contract's `content_hash_fields` that the data has.
    """
    transcript_sha256: str
    """
    Of the transcript as the source has it.
    """
    reference_answer_sha256: NotRequired[str | None]
    """
    QMSum: of the answer.
    """
    reference_summary_sha256: NotRequired[str | None]
    """
    MeetingBank: of the summary.
    """
    agenda_sha256: NotRequired[str | None]
    """
    MeetingBank: always null, as it has no agenda.
    """
    participants_sha256: NotRequired[str | None]
    """
    zoomGroupStats: of the roster's file.
    """
    chat_sha256: NotRequired[str | None]
    """
    zoomGroupStats: of the chat's file.
    """
    missing: dict[str, str]
    """
    Why each null hash is null.
    """


class DatasetLock(TypedDict):
    """
    `lock.json` of a prepared data set. Text is hashed as UTF-8, a file as its bytes, and other values as JSON with sorted keys.
    """

    kind: Literal["mtp.dataset_lock.v1"]
    """
    Names this format.
    """
    terms: DatasetTerms
    """
    The data set.
    """
    source_revision: str
    """
    The commit that was downloaded, or `sha256:` and a digest of the files that were read.
    """
    adapter_config_sha256: Sha256
    """
    Of the adapter's part of the contract, with the row count that was used.
    """
    rows: list[LockedRow]
    """
    Each selected row.
    """
    files: dict[str, Sha256]
    """
    The digest of each file that was written.
    """
