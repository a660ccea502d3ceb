"""A product's importer, NIST parser, aligner and store, written without mtp. `bug` switches on one ordinary bug."""

import html
import json
import re
from collections import Counter
from itertools import groupby

# Each bug, with the input that can show it. The strategies were tuned on the first half only.
TUNED_ON = {
    "keeps the byte-order mark": "srt",
    "drops the hours": "zoom_vtt",
    "splits the name at the last colon": "zoom_vtt",
    "reads one line of a cue": "teams_vtt",
    "decodes entities before it removes tags": "teams_vtt",
    "takes speech that is a number for an id": "srt",
    "takes speaker 0 for no speaker": "deepgram",
    "needs a speaker in each segment": "whisperx",
    "splits at single spaces": "rttm",
    "keeps only the first recording": "rttm",
    "keeps the label in the text": "stm",
    "takes the longest turn, not the sum": "alignment",
    "counts a turn that only touches": "alignment",
    "drops members that are empty, zero or false": "meeting_artifact",
    "cuts text at 255 characters": "meeting_artifact",
}
HELD_OUT = {
    "splits cues at LF LF only": "zoom_vtt",
    "loses a last cue with no newline": "srt",
    "allows only ASCII letters in a name": "zoom_vtt",
    "reads unpadded milliseconds as decimals": "teams_vtt",
    "accepts an end before its start": "damaged srt",
    "cuts seconds to milliseconds": "deepgram",
    "needs utterances": "assemblyai",
    "rebuilds the text from timed words": "whisperx",
    "fails on a comment": "rttm",
    "keys turns by their start": "rttm",
    "skips a line that it cannot read": "damaged rttm",
    "expects sorted turns": "alignment",
    "carries the last speaker over a gap": "alignment",
    "stores times in 32 bits": "meeting_artifact",
    "compares ids without case": "meeting_artifact",
}

_TIME = r"(?:(\d+):)?(\d+):(\d+)[.,](\d+)"
_TIMING = re.compile(rf"{_TIME}[ \t]+-->[ \t]+{_TIME}(?:[ \t].*)?")
_TAG = re.compile(r"</?[A-Za-z][^>]*>|<\d[\d:.]+>")
_VOICE = re.compile(r"<v(?:\.[^ >]+)? ([^>]+)>")


def read(format_, data, bug=None):
    """The spans of a file. Raises ValueError if it is damaged."""
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    text = data.decode("utf-8" if bug == "keeps the byte-order mark" and encoding != "utf-16" else encoding)
    if format_ in ("rttm", "stm"):
        rows = _nist(format_, text, bug)
    elif format_ in ("deepgram", "assemblyai", "whisperx"):
        rows = _response(format_, json.loads(text), bug)
    else:
        rows = _cues(format_, text, bug)
    spans = []
    for recording, speaker, start, end, speech in rows:
        if end < start and bug != "accepts an end before its start":
            raise ValueError("a span ends before it starts")
        speech = " ".join(speech.split())
        if speech or (format_ == "rttm" and end > start):
            spans.append({"recording": recording, "speaker": speaker, "start_ms": start, "end_ms": end, "text": speech})
    return spans


def _cues(format_, text, bug):
    if bug != "splits cues at LF LF only":
        text = re.sub(r"\r\n?", "\n", text)
    if bug == "loses a last cue with no newline":
        text = text[: text.rfind("\n") + 1]
    if format_ == "srt":  # The blank line before a cue may be missing.
        text = re.sub(rf"\n(?=\d+\n{_TIME} -->)", "\n\n", text)
    parts = re.split(r"\n\n+" if bug == "splits cues at LF LF only" else r"\n\s*\n", text)
    blocks = [block.strip("\n").splitlines() for block in parts if block.strip()]
    cues = []
    for lines in blocks if format_ == "srt" else blocks[1:]:
        if re.match(r"(NOTE|STYLE|REGION)\b", lines[0]):
            continue
        if lines[0].strip().isdigit() or (format_ != "srt" and "-->" not in lines[0]):
            lines = lines[1:]
        timing = _TIMING.fullmatch(lines[0]) if lines else None
        if not timing:
            raise ValueError("a cue has no times")
        speech = lines[1:2] if bug == "reads one line of a cue" else lines[1:]
        if bug == "takes speech that is a number for an id":
            speech = [line for line in speech if not line.isdigit()]
        cues.append((_cue_time(*timing.groups()[:4], bug), _cue_time(*timing.groups()[4:], bug), " ".join(speech)))
    openings = Counter(_plain(speech, bug).partition(": ")[0] for _, _, speech in cues)
    for start, end, speech in cues:
        if format_ != "teams_vtt":
            name, speech = _named(_plain(speech, bug), openings, bug)
            yield None, name, start, end, speech
            continue
        unvoiced, *voiced = _VOICE.split(speech)
        yield None, None, start, end, _plain(unvoiced, bug)
        for name, said in zip(voiced[::2], voiced[1::2], strict=True):
            yield None, html.unescape(name), start, end, _plain(said, bug)


def _cue_time(hours, minutes, seconds, milliseconds, bug):
    if int(minutes) > 59 or int(seconds) > 59:
        raise ValueError("a time is out of range")
    if bug == "drops the hours":
        hours = 0
    if bug == "reads unpadded milliseconds as decimals":
        milliseconds = milliseconds.ljust(3, "0")
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(milliseconds)


def _plain(speech, bug):
    if bug == "decodes entities before it removes tags":
        return _TAG.sub("", html.unescape(speech))
    return html.unescape(_TAG.sub("", speech))


def _named(speech, openings, bug):
    name, colon, rest = (
        speech.rpartition(": ") if bug == "splits the name at the last colon" else speech.partition(": ")
    )
    words = re.sub(r"\(.*?\)|\[.*?\]", "", name).split()
    looks_like_name = len(words) <= 6 and not any(w.islower() and w not in ("de", "van", "der", "bin") for w in words)
    is_name = colon and len(name) <= 64 and not set(name) & set("?!") and (looks_like_name or openings[name] > 1)
    if bug == "allows only ASCII letters in a name":
        is_name = is_name and name.isascii()
    return (name, rest) if is_name else (None, speech)


def _response(format_, response, bug):
    def row(first, last, text):
        speaker = first["speaker"] if bug == "needs a speaker in each segment" else first.get("speaker")
        if bug == "takes speaker 0 for no speaker":
            speaker = speaker or None
        rounded = int if bug == "cuts seconds to milliseconds" else round
        scale = 1 if format_ == "assemblyai" else 1000
        times = rounded(float(first["start"]) * scale), rounded(float(last["end"]) * scale)
        return None, None if speaker is None else str(speaker), *times, text

    if format_ == "whisperx":
        for segment in response["segments"]:
            text = segment["text"]
            if bug == "rebuilds the text from timed words" and segment.get("words"):
                text = " ".join(word["word"] for word in segment["words"] if "start" in word)
            yield row(segment, segment, text)
        return
    if format_ == "deepgram":
        utterances, key = response["results"].get("utterances"), "transcript"
        words = [word for channel in response["results"]["channels"] for word in channel["alternatives"][0]["words"]]
    else:
        utterances, key, words = response.get("utterances"), "text", response["words"]
    if utterances or bug == "needs utterances":
        yield from (row(utterance, utterance, utterance[key]) for utterance in utterances or ())
        return
    for _, run in groupby(words, lambda word: word.get("speaker")):
        run = list(run)
        yield row(run[0], run[-1], " ".join(w.get("punctuated_word") or w.get("word") or w["text"] for w in run))


def _nist(format_, text, bug):
    rows = []
    for line in text.splitlines():
        if not line.strip() or (line.lstrip().startswith(";;") and bug != "fails on a comment"):
            continue
        fields = line.split(" ") if bug == "splits at single spaces" else line.split()
        try:
            rows += _rttm_line(fields) if format_ == "rttm" else _stm_line(fields, bug)
        except ValueError:
            if bug != "skips a line that it cannot read":
                raise
    if bug == "keeps only the first recording":
        rows = [row for row in rows if row[0] == rows[0][0]]
    if bug == "keys turns by their start":
        rows = list({(row[0], row[2]): row for row in rows}.values())
    return rows


def _rttm_line(fields):
    if not 8 <= len(fields) <= 10:
        raise ValueError("a line has 8 to 10 fields")
    if fields[0] != "SPEAKER":
        return []
    start, duration = round(float(fields[3]) * 1000), round(float(fields[4]) * 1000)
    if start < 0 or duration < 0:
        raise ValueError("a time is negative")
    return [(fields[1], fields[7], start, start + duration, "")]


def _stm_line(fields, bug):
    recording, _, speaker, start, end, *words = fields
    if words and re.fullmatch(r"<.*>", words[0]) and bug != "keeps the label in the text":
        words = words[1:]
    return [(recording, speaker, round(float(start) * 1000), round(float(end) * 1000), " ".join(words))]


def align(words, turns, bug=None):
    """For each word, the speaker whose turns overlap it most, or None."""
    speakers = []
    for word in words:
        overlaps = Counter()
        for turn in turns:
            if bug == "expects sorted turns" and turn["start_ms"] > word["end_ms"]:
                break
            overlap = min(word["end_ms"], turn["end_ms"]) - max(word["start_ms"], turn["start_ms"])
            if bug == "takes the longest turn, not the sum" and overlap > 0:
                overlaps[turn["speaker"]] = max(overlaps[turn["speaker"]], overlap)
            elif overlap > 0 or (overlap == 0 and bug == "counts a turn that only touches"):
                overlaps[turn["speaker"]] += overlap
        nobody = speakers[-1] if speakers and bug == "carries the last speaker over a gap" else None
        speakers.append(max(overlaps, key=overlaps.get, default=nobody))
    return speakers


def save_and_load(artifact, bug=None):
    """The artifact, after a store that has a table for each list has kept it."""

    def column(name, value):
        if isinstance(value, dict):
            drops = bug == "drops members that are empty, zero or false"
            return {key: column(key, cell) for key, cell in value.items() if cell or not drops or cell == []}
        if isinstance(value, list):
            return [column(name, item) for item in value]
        if bug == "cuts text at 255 characters" and isinstance(value, str):
            return value[:255]
        if bug == "stores times in 32 bits" and name.endswith("Ms"):
            return min(value, 2**31 - 1)
        return value

    loaded = {}
    for name, value in artifact.items():
        if isinstance(value, list) and all(isinstance(row, dict) and "id" in row for row in value):
            key = str.lower if bug == "compares ids without case" else str
            table = {key(row["id"]): json.dumps(column(name, row)) for row in value}
            loaded[name] = [json.loads(row) for row in table.values()]
        else:
            loaded[name] = json.loads(json.dumps(column(name, value)))
    return loaded
