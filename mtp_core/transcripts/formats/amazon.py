"""Amazon Transcribe's result file."""

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, add_whole_text, root
from mtp_core.transcripts.recognition import Token, add_tokens, with_punctuation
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
    tokens = []
    for channel in channels:
        tokens += _tokens(channel.rows("items"), speakers, channel.label("channel_label"))
    add_tokens(draft, tokens)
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


def _tokens(items: list[Row], speakers: dict[int, str | None], channel: str | None) -> list[Token]:
    tokens: list[Token] = []
    opening = ""
    for item in items:
        with item.draft.at(item.path):
            if not (alternatives := item.rows("alternatives")):
                raise Damage("`alternatives` is missing")
            text = alternatives[0].text("content").strip()
            if item.get("type") != "punctuation":
                speaker = item.label("speaker_label") or speakers.get(item.time("start_time"))
                heard_on = item.label("channel_label") or channel
                merged = Row(item.draft, alternatives[0].members | item.members)
                word = merged.word(opening + text, "start_time", "end_time", speaker or heard_on)
                if word.text:
                    tokens.append(Token(word, heard_on))
                opening = ""
            elif tokens and text not in ("¿", "¡"):
                tokens[-1] = with_punctuation(tokens[-1], text)
            else:
                opening += text
    return tokens
