"""A job or a stream that failed part of the way must not pass for a whole transcript."""

import re

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row

UNFINISHED_STATUS = re.compile(
    r"queued|waiting|notstarted|processing|running|in_progress|failed|error|rejected|cancell?ed", re.IGNORECASE
)


def report_stop(message: Row, cause: object) -> None:
    """A lenient reading keeps the speech up to here."""
    if isinstance(cause, dict):
        cause = cause.get("message", cause)
    text = f"the service stopped with an error, so later speech is missing: {quote(cause)}"
    message.draft.damage(message.path, text, "partial")


def check_job(draft: Draft) -> None:
    """Whatever the format, the object around a transcript may say that its job is not done."""
    job = Row(draft, draft.source.members)
    if isinstance(status := job.get("status"), str) and UNFINISHED_STATUS.fullmatch(status):
        raise draft.refusal(("status",), "unfinished", f"the job's status is {quote(status)}, so speech may be missing")
    if cause := job.get("error"):
        report_stop(job, cause)
