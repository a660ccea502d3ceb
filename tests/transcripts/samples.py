"""One small file in each format, and the spans that it must give: speaker, start and end in ms, text."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

import mtp_core as mtp

ANY = object()
ANN, BO = ("Ann Lee", 1000, 2500, "Shall we start?"), ("Bo", 3000, 4020, "Yes, go.")


def relabelled(first, second):
    return [(first, *ANN[1:]), (second, *BO[1:])]


def starts_only(first, second, start=1000):
    return [(first, start, ANY, ANN[3]), (second, start + 2000, ANY, BO[3])]


def docx(*paragraphs):
    def runs(paragraph):
        return "<w:r><w:br/></w:r>".join(f"<w:r><w:t>{escape(line)}</w:t></w:r>" for line in paragraph.split("\n"))

    body = "".join(f"<w:p>{runs(paragraph)}</w:p>" for paragraph in paragraphs)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped(f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')


def zipped(xml):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
    return saved.getvalue()


def read(content, name="call.txt", **options):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    return mtp.read_transcript(content.encode() if isinstance(content, str) else content, name=name, **options)


def spans(transcript):
    rows = transcript.frame.select("speaker", "start", "end", "text").rows()
    return [(who, *(None if time is None else time / 1000 for time in times), text) for who, *times, text in rows]


def matches(found, wanted):
    return len(found) == len(wanted) and all(
        b is ANY or a == b
        for row, expected in zip(found, wanted, strict=True)
        for a, b in zip(row, expected, strict=True)
    )


def _words(text, start, end, speaker, scale=1, cast=lambda time: time):
    times = [("Shall", 1, 1.4, 0), ("we", 1.4, 2, 0), ("start?", 2, 2.5, 0), ("Yes,", 3, 3.5, 1), ("go.", 3.5, 4.02, 1)]
    return [{text: w, start: cast(a * scale), end: cast(b * scale), **speaker(who)} for w, a, b, who in times]


def _segments(text, start, end, speaker, names, time=lambda ms: ms / 1000):
    return [
        {text: said, start: time(first), end: time(last), speaker: name}
        for name, (_, first, last, said) in zip(names, (ANN, BO), strict=True)
    ]


def _instant(ms):
    return f"2026-03-02T09:00:{ms / 1000:06.3f}Z"


def _amazon_items():
    for word in _words("content", "start_time", "end_time", lambda who: {"speaker_label": f"spk_{who}"}, cast=str):
        content = word.pop("content")
        yield word | {
            "type": "pronunciation",
            "alternatives": [{"content": content.rstrip("?,."), "confidence": "0.9"}],
        }
        if content[-1] in "?,.":
            yield {"type": "punctuation", "alternatives": [{"content": content[-1]}]}


_FROM_ZERO = [("Ann Lee", 0, 1500, ANN[3]), ("Bo", 2000, 3020, BO[3])]
_UNTIMED = [("Ann Lee", None, None, ANN[3]), ("Bo", None, None, BO[3])]
_NAMES = ("Ann Lee", "Bo")
_DEEPGRAM_WORDS = _words("punctuated_word", "start", "end", lambda who: {"speaker": who})
_ASSEMBLY_WORDS = _words("text", "start", "end", lambda who: {"speaker": "AB"[who]}, 1000, round)
_NEMO_WORDS = _words("word", "start_time", "end_time", lambda who: {"speaker_label": f"s{who}"})

# Name: format, content, spans.
VENDOR_JSON = {
    "whisperx": ("whisper", {"segments": _segments("text", "start", "end", "speaker", _NAMES)}, [ANN, BO]),
    "whisper-words": (
        "whisper",
        {"text": "", "words": _words("word", "start", "end", lambda _: {})},
        [(None, 1000, 4020, "Shall we start? Yes, go.")],
    ),
    "whisper-text": ("whisper", {"text": " Hello there."}, [(None, None, None, "Hello there.")]),
    "whisper-cpp": (
        "whisper-cpp",
        {"transcription": [{"offsets": {"from": a, "to": b}, "text": f" {text}"} for _, a, b, text in (ANN, BO)]},
        relabelled(None, None),
    ),
    "nemo": (
        "nemo",
        {
            "status": "Success",
            "session_id": "call",
            "words": _NEMO_WORDS,
            "sentences": _segments("sentence", "start_time", "end_time", "speaker_label", ("s0", "s1")),
        },
        relabelled("s0", "s1"),
    ),
    "nemo-words": ("nemo", {"session_id": "call", "words": _NEMO_WORDS}, relabelled("s0", "s1")),
    "deepgram": (
        "deepgram",
        {"results": {"utterances": _segments("transcript", "start", "end", "speaker", (0, 1))}},
        relabelled("0", "1"),
    ),
    "deepgram-words": (
        "deepgram",
        {"results": {"channels": [{"alternatives": [{"words": _DEEPGRAM_WORDS}]}]}},
        relabelled("0", "1"),
    ),
    "assemblyai": (
        "assemblyai",
        {"status": "completed", "utterances": _segments("text", "start", "end", "speaker", "AB", int)},
        relabelled("A", "B"),
    ),
    "assemblyai-words": (
        "assemblyai",
        {"status": "completed", "utterances": None, "words": _ASSEMBLY_WORDS},
        relabelled("A", "B"),
    ),
    "amazon": (
        "amazon",
        {"status": "COMPLETED", "results": {"items": [*_amazon_items()]}},
        relabelled("spk_0", "spk_1"),
    ),
    "meet": (
        "meet-entries",
        {"transcriptEntries": _segments("text", "startTime", "endTime", "participant", _NAMES, _instant)},
        _FROM_ZERO,
    ),
    "granola-note": (
        "granola",
        {"transcript": _segments("text", "start_time", "end_time", "speaker", [{"name": n} for n in _NAMES], _instant)},
        _FROM_ZERO,
    ),
    "granola-segments": (
        "granola",
        _segments("text", "start_timestamp", "end_timestamp", "source", ("microphone", "system"), _instant),
        [("Me", *_FROM_ZERO[0][1:]), ("Them", *_FROM_ZERO[1][1:])],
    ),
    "seglst": (
        "seglst",
        [
            row | {"session_id": "call"}
            for row in _segments("words", "start_time", "end_time", "speaker", _NAMES, lambda ms: str(ms / 1000))
        ],
        [ANN, BO],
    ),
    "rows": (
        "rows",
        [{"id": 7, "text": ANN[3], "speaker": "Ann Lee"}, {"id": "b", "text": BO[3], "speaker": "Bo"}],
        _UNTIMED,
    ),
}

TEXT_FILES = {
    "zoom": (
        "vtt",
        "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.500\nAnn Lee: Shall we start?\n\n"
        "2\n00:00:03.000 --> 00:00:04.020\nBo: Yes, go.\n",
        [ANN, BO],
    ),
    "teams": (
        "vtt",
        "WEBVTT\n\n0:0:3.0 --> 0:0:4.20\n<v Bo>Yes,\ngo.</v>\n\n"
        "0:0:1.0 --> 0:0:2.500\n<v Ann Lee>Shall we start?</v>\n",
        [ANN, BO],
    ),
    "teams-ranges": (
        "teams-ranges",
        "0:0:1.0 --> 0:0:2.500\nAnn Lee\nShall we start?\n0:0:3.0 --> 0:0:4.20\nBo\nYes, go.\n",
        [ANN, BO],
    ),
    "teams-plain": (
        "srt",
        "0:0:1.0 --> 0:0:2.500\n\nShall we start?\n\n0:0:3.0 --> 0:0:4.20\n\nYes, go.\n",
        relabelled(None, None),
    ),
    "srt": (
        "srt",
        "1\n00:00:01,000 --> 00:00:02,500\nAnn Lee: Shall we start?\n\n2\n00:00:03,000 --> 00:00:04,020\nYes, go.\n",
        relabelled("Ann Lee", "Ann Lee"),
    ),
    "sbv": (
        "sbv",
        "0:00:01.000,0:00:02.500\nAnn Lee: Shall we start?\n\n0:00:03.000,0:00:04.020\nYes, go.\n",
        relabelled("Ann Lee", None),
    ),
    "zoom-captions": (
        "zoom-captions",
        "[Ann [Ops]] 23:59:59\nShall we start?\n\n[Bo] 00:00:01\nYes, go.\n",
        starts_only("Ann [Ops]", "Bo", 0),
    ),
    "zoom-log": ("zoom-log", "09:00:01 Shall we start?\n09:00:03 Yes, go.\n", starts_only(None, None, 0)),
    "audacity": (
        "audacity",
        "1.000000\t1.000000\tAnn Lee: Shall we start?\n3.000000\t3.000000\tBo: Yes, go.\n",
        starts_only(*_NAMES),
    ),
    "meet-notes": (
        "meet-notes",
        "Notes\nPlan: start.\nCall - Transcript\n00:00:01\nAnn Lee: Shall we start?\n00:00:03\nBo: Yes, go.\n"
        "Transcription ended after 00:00:09\nThis was made by a computer.\n",
        starts_only(*_NAMES),
    ),
    "meet-markdown": (
        "meet-notes",
        "## Call \\- Transcript\n### 00:00:01 {#00:00:01}\n**Ann Lee:** Shall we\n### 00:00:03\nstart?\n"
        "**Bo:** Yes, go\\.\n### Transcription ended after 00:00:09\n",
        starts_only(*_NAMES),
    ),
    "otter": (
        "otter",
        "Ann Lee  0:01  \nShall we start?\n\nBo  0:03  \nYes, go.\n\nTranscribed by https://otter.ai\n",
        starts_only(*_NAMES),
    ),
    "otter-unnamed": ("otter", "0:01\nShall we start?\n\n0:03\nYes, go.\n", starts_only(None, None)),
    "rttm": (
        "rttm",
        "SPEAKER call 1 3 1.02 <NA> <NA> NA <NA>\nSPEAKER call 1 1.0 1.5 <NA> <NA> 007 <NA> <NA>\n",
        [("007", 1000, 2500, ""), ("NA", 3000, 4020, "")],
    ),
    "stm": (
        "stm",
        ";; a comment\ncall 1 1 1.0 2.5 <o,f0,female> Shall we start?\ncall 1 2 3 4.02 Yes, go.\ncall 1 1 5 6\n",
        relabelled("1", "2"),
    ),
    "ctm": ("ctm", "call A 3.5 0.52 2020 0.9\ncall A 3.0 0.5 in 1.0\n", [(None, 3000, 4020, "in 2020")]),
    "uem": ("uem", "call 1 0.5 60\n", [(None, 500, 60000, "")]),
    "csv": (
        "csv",
        'Speaker;Start;End;Text\nAnn Lee;1;2,5;Shall we start?\n;;;\nBo;0:03;0:04.02;"Yes, go."\n',
        [ANN, BO],
    ),
    "whisper-tsv": (
        "csv",
        "start\tend\ttext\n1000\t2500\tShall we start?\n3000\t4020\tYes, go.\n",
        relabelled(None, None),
    ),
    "dialogue": ("text", "Ann Lee: Shall we\nstart?\nBo:\nYes, go.\n", _UNTIMED),
    "prose": (
        "text",
        "One line.\nNote: another.\n",
        [(None, None, None, "One line."), (None, None, None, "Note: another.")],
    ),
}

TEAMS_DOCX = docx(
    "Call-Meeting Recording",
    "2 March 2026, 09:00am",
    "Cy Host started transcription",
    "\nAnn Lee   0:01\nShall we\nstart?",
    "\nBo   0:03\nYes, go.",
    "Cy Host stopped transcription",
)
SAMPLES = VENDOR_JSON | TEXT_FILES | {"teams-docx": ("teams-turns", TEAMS_DOCX, starts_only(*_NAMES))}
