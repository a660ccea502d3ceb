"""Amazon Transcribe's result file."""

from collections import defaultdict

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_channels, add_whole_text, root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage


def detect(source: Source) -> bool:
    members = source.members
    results = members.get("results")
    is_result = isinstance(results, dict) and bool(results.keys() & {"items", "transcripts"})
    return is_result or "jobName" in members or "TranscriptionJob" in members


def read(draft: Draft) -> None:
    job = root(draft)
    if "TranscriptionJob" in job.members:
        about = job.child("TranscriptionJob")
        advice = "once it is `COMPLETED`, fetch the file at `TranscriptFileUri`"
        if failure := about.get("FailureReason"):
            advice = quote(failure)
        message = f"this describes a job with the status {quote(about.get('TranscriptionJobStatus'))}: {advice}"
        raise draft.refusal((), "unfinished", message)
    if job.get("status") not in ("COMPLETED", None):
        raise draft.refusal(("status",), "unfinished", f"the job's status is {quote(job.get('status'))}")
    results = job.child("results")
    results.need("items", "transcripts")
    speakers = _speakers_by_start(results)
    channels = results.child("channel_labels").rows("channels")
    # Only the lists of the channels say, in every version, which channel a word was on.
    if not any(channel.get("items") for channel in channels):
        channels = [results]
    words_by_channel: dict[str | None, list[Word]] = defaultdict(list)
    for channel in channels:
        label = channel.label("channel_label")
        words_by_channel[label] += _words(channel.rows("items"), speakers, label)
    add_channels(draft, list(words_by_channel.values()))
    if not draft.spans:
        for transcript in results.rows("transcripts")[:1]:
            add_whole_text(transcript, "transcript")


def _speakers_by_start(results: Row) -> dict[int, str | None]:
    speakers = {}
    for segment in results.child("speaker_labels").rows("segments"):
        for item in segment.rows("items"):
            with item.draft.at(item.path):
                speakers[item.time("start_time")] = item.label("speaker_label") or segment.label("speaker_label")
    return speakers


def _words(items: list[Row], speakers: dict[int, str | None], channel: str | None) -> list[Word]:
    words: list[Word] = []
    opening = ""
    for item in items:
        with item.draft.at(item.path):
            if not (alternatives := item.rows("alternatives")):
                raise Damage("`alternatives` is missing")
            text = alternatives[0].text("content").strip()
            if item.get("type") != "punctuation":
                speaker = item.label("speaker_label") or speakers.get(item.time("start_time"))
                merged = Row(item.draft, alternatives[0].members | item.members)
                word = merged.word(
                    opening + text, "start_time", "end_time", speaker or item.label("channel_label") or channel
                )
                if word.text:
                    words.append(word)
                opening = ""
            elif words and text not in ("¿", "¡"):
                words[-1] = words[-1]._replace(text=words[-1].text + text)
            else:
                opening += text
    return words
