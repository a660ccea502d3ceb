"""Checks by digest that a run plays its suite as it was made, and the audio that its baseline heard."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import file_digest
from mtp_core.base.wording import printable, quote
from mtp_core.results.gate_targets import (
    offer_shared_meetings,
    share_meetings,
)
from mtp_core.results.saved import Saved
from mtp_core.transcripts.reading import read_transcript
from mtp_models.dicts.audio_suite import SuiteItem


def checked_digests(suite_folder: Path, items: list[SuiteItem], encoding: str | None) -> dict[str, str]:
    """Before any system is paid for: the files are those that the suite lists, and the references can be read."""
    digests = {item["audio"]: item["sha256"] for item in items}
    digests |= {item["reference"]: item["reference_sha256"] for item in items if "reference_sha256" in item}
    check_unchanged(suite_folder, digests, "since the suite was made")
    for name in dict.fromkeys(item["reference"] for item in items):
        read_transcript(suite_folder / name, encoding=encoding)
        digests[name] = file_digest(suite_folder / name)
    return digests


def check_unchanged(suite_folder: Path, digests: Mapping[str, str], when: str) -> None:
    for name, digest in digests.items():
        if file_digest(suite_folder / name) != digest:
            raise DataError(f"{printable(str(suite_folder / name))}: the file has changed {when}; make the suite again")


def audio_digest(items: list[SuiteItem]) -> str:
    lines = sorted(f"{item['sha256']}  {item['id']}\n" for item in items)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def check_same_audio(baseline: Saved, items: list[SuiteItem], *, shared_meetings: bool) -> None:
    earlier = baseline.value
    if "run" not in earlier or earlier["run"]["audio_digest"] == audio_digest(items):
        return
    advice = "make both suites with the same conditions and seed"
    if not shared_meetings:
        raise UsageError(f"the baseline was run on other audio; {advice}; {offer_shared_meetings()}")
    digests = {item["id"]: item["sha256"] for item in items}
    attempts = earlier["systems"][0].get("attempts", {})
    for item_id in share_meetings(digests, attempts)["compared"]:
        if attempts[item_id]["audio_sha256"] != digests[item_id]:
            raise UsageError(f"the baseline was run on other audio for {quote(item_id)}; {advice}")
