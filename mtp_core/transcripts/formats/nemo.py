"""NeMo's JSON for speech recognition with diarization."""

from bisect import bisect_left
from collections import defaultdict

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_runs, add_whole_text, read_words, root
from mtp_core.transcripts.source import Source

_SPEAKER = ("speaker_label", "speaker")


def detect(source: Source) -> bool:
    members = source.members
    return "speaker_count" in members or ("session_id" in members and bool(members.keys() & {"sentences", "words"}))


def read(draft: Draft) -> None:
    result = root(draft)
    if str(result.get("status") or "success").lower() != "success":
        raise draft.refusal(("status",), "unfinished", f"the job's status is {quote(result.get('status'))}")
    result.need("sentences", "words", "transcription")
    draft.recording = result.label("session_id") or draft.recording
    words = read_words(result.rows("words"), _word)
    sentences = result.rows("sentences")
    by_speaker = defaultdict(list)
    for word in sorted((word for word in words if word.start is not None), key=_start):
        by_speaker[word.speaker].append(word)
    for sentence in sentences:
        with draft.at(sentence.path):
            speaker, start, end = sentence.label(*_SPEAKER), sentence.time("start_time"), sentence.time("end_time")
            spoken = by_speaker[speaker]
            inside = spoken[bisect_left(spoken, start, key=_start) : bisect_left(spoken, end, key=_start)]
            draft.add(speaker, start, end, sentence.text("sentence", "text"), words=inside)
    if not sentences:
        add_runs(draft, words)
        add_whole_text(result, "transcription")


def _word(row: Row) -> Word:
    return row.word(row.text("word"), "start_time", "end_time", row.label(*_SPEAKER))


def _start(word: Word) -> int:
    return word.start or 0
