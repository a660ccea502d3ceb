"""The same two turns as in `samples`, from more services, annotation tools and note-takers."""

from tests.transcripts.samples import ANN, BO, relabelled, starts_only

# Text, start and end in seconds, speaker.
WORDS = [("Shall", 1, 1.4, 0), ("we", 1.4, 2, 0), ("start?", 2, 2.5, 0), ("Yes,", 3, 3.5, 1), ("go.", 3.5, 4.02, 1)]
TURNS = [(name, start / 1000, end / 1000, text) for name, start, end, text in (ANN, BO)]
NAMES = ("Ann Lee", "Bo")
UNTIMED = [(name, None, None, text) for name, _, _, text in TURNS]


def words_of(speaker):
    return [word for word in WORDS if word[3] == speaker]


def google_result(words, transcript=None, *, tagged=False, **members):
    rows = []
    for text, start, end, who in words:
        rows.append({"word": text, "startTime": f"{start}s", "endTime": f"{end}s"})
        if tagged:
            rows[-1]["speakerTag"] = who + 1
    alternative = {"words": rows}
    if transcript is not None:
        alternative["transcript"] = transcript
    return {"alternatives": [alternative, {"transcript": "a worse guess"}], **members}


GOOGLE_RESULTS = [google_result(words_of(0), ANN[3]), google_result(words_of(1), f" {BO[3]}")]


def azure_phrase(start, end, text, **members):
    times = {"offsetInTicks": start * 1e7, "durationInTicks": round((end - start) * 1e7)}
    best = [{"display": text, "lexical": "lexical"}, {"display": "a worse guess"}]
    return {"recognitionStatus": "Success", "channel": 0, **times, "nBest": best, **members}


def speechmatics_item(text, start=0, end=0, speaker="S1", kind="word", **members):
    alternatives = [{"content": text, "confidence": 0.9, "speaker": speaker}]
    return {"type": kind, "start_time": start, "end_time": end, "alternatives": alternatives, **members}


def _speechmatics_items():
    for text, start, end, who in WORDS:
        yield speechmatics_item(text.rstrip("?,."), start, end, f"S{who + 1}")
        if not text.isalpha():
            yield speechmatics_item(text[-1], end, end + 0.3, "UU", "punctuation", attaches_to="previous")


def elevenlabs_words(words):
    rows = []
    for text, start, end, who in words:
        rows.append({"text": text, "start": start, "end": end, "type": "word", "speaker_id": f"speaker_{who}"})
        rows.append({"text": " ", "start": end, "end": end + 0.4, "type": "spacing", "speaker_id": "speaker_0"})
    return rows


def ibm_result(words, *, final=True):
    transcript = "".join(f"{word[0]} " for word in words)
    return {"final": final, "alternatives": [{"transcript": transcript, "timestamps": [[*w[:3]] for w in words]}]}


def _rev_elements(words):
    for text, start, end, _ in words:
        yield {"type": "text", "value": text.rstrip("?,."), "ts": start, "end_ts": end, "confidence": 1}
        if not text.isalpha():
            yield {"type": "punct", "value": text[-1]}
        yield {"type": "punct", "value": " "}


def _recall_turn(who):
    words = [
        {"text": text, "start_timestamp": {"relative": start, "absolute": None}, "end_timestamp": {"relative": end}}
        for text, start, end, _ in words_of(who)
    ]
    return {"participant": {"id": who, "name": NAMES[who]}, "words": words}


def textgrid(*tiers, short=False):
    """Each tier is a name, and intervals of start, end and text."""
    lines = ["xmin = 0", "xmax = 9", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, intervals) in enumerate(tiers, 1):
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0", "xmax = 9"]
        lines.append(f"intervals: size = {len(intervals)}")
        for index, (start, end, text) in enumerate(intervals, 1):
            lines += [f"intervals [{index}]:", f"xmin = {start}", f"xmax = {end}", f'text = "{text}"']
    if short:
        lines = [line.removeprefix("tiers? ").split(" = ", 1)[-1] for line in lines if not line.endswith(":")]
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "\n".join(lines) + "\n"


def eaf(body, times=(1000, 2500, 3000, 4020)):
    slots = ""
    for number, time in enumerate(times, 1):
        value = "" if time is None else f' TIME_VALUE="{time}"'
        slots += f'<TIME_SLOT TIME_SLOT_ID="ts{number}"{value}/>'
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT VERSION="3.0">\n'
        f'<HEADER TIME_UNITS="milliseconds"/>\n<TIME_ORDER>{slots}</TIME_ORDER>\n{body}</ANNOTATION_DOCUMENT>\n'
    )


def eaf_tier(attributes, text, slot=1):
    return (
        f'<TIER {attributes}><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{slot}" TIME_SLOT_REF1="ts{slot}" '
        f'TIME_SLOT_REF2="ts{slot + 1}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>'
        "</ANNOTATION></TIER>\n"
    )


_TIERS = [(name, [(0, start, ""), (start, end, text)]) for name, start, end, text in reversed(TURNS)]
_UTTERANCES = [
    {"start": start, "end": end, "text": text, "speaker": who, "channel": 0, "words": []}
    for who, (_, start, end, text) in enumerate(TURNS)
]
_SENTENCES = [
    {"index": who, "speaker_name": name, "speaker_id": who, "text": text, "start_time": start, "end_time": end}
    for who, (name, start, end, text) in enumerate(TURNS)
]

# Name: format, content, spans.
SONIOX_TOKENS = [
    {"text": text, "start_ms": start, "end_ms": end, "speaker": str(int(start >= 3000)), "confidence": 0.9}
    for text, start, end in [
        *(("Sh", 1000, 1200), ("all", 1200, 1400), (" ", 1400, 1400), ("we", 1400, 2000), (" start", 2000, 2500)),
        *(("?", 2700, 2760), ("Yes", 3000, 3500), (",", 3500, 3500), (" go", 3500, 4020), (".", 4020, 4100)),
    ]
]


def assemblyai_passage(words):
    timed = [
        {"text": w, "start": round(a * 1e3), "end": round(b * 1e3), "speaker": "AB"[who]} for w, a, b, who in words
    ]
    text = " ".join(word["text"] for word in timed)
    return {"text": text, "start": timed[0]["start"], "end": timed[-1]["end"], "confidence": 0.9, "words": timed}


MORE_JSON = {
    "stream": (
        "stream",
        [
            {"type": kind, "speaker": name, "start": start, "end": end, "text": text}
            for name, start, end, text in TURNS
            for kind in ("partial", "final")
        ],
        [ANN, BO],
    ),
    "parts": (
        "parts",
        {
            "mtp_parts": [
                {"start": start, "spans": [{"start": 0, "end": end - start, "text": text}]}
                for _, start, end, text in TURNS
            ]
        },
        [(None, *turn[1:]) for turn in (ANN, BO)],
    ),
    "google": ("google", {"results": GOOGLE_RESULTS}, relabelled(None, None)),
    "google-diarized": (
        "google",
        {"results": [*GOOGLE_RESULTS, google_result(WORDS, tagged=True)]},
        relabelled("1", "2"),
    ),
    "google-operation": (
        "google",
        {"name": "7", "done": True, "response": {"results": GOOGLE_RESULTS}},
        relabelled(None, None),
    ),
    "google-batch": (
        "google",
        {"results": {"gs://audio/a.wav": {"inlineResult": {"transcript": {"results": GOOGLE_RESULTS}}}}},
        relabelled(None, None),
    ),
    "azure-batch": (
        "azure",
        {"recognizedPhrases": [azure_phrase(*turn[1:], speaker=who + 1) for who, turn in enumerate(TURNS)]},
        relabelled("1", "2"),
    ),
    "azure-fast": (
        "azure",
        {
            "durationMilliseconds": 5000,
            "combinedPhrases": [{"text": "all of it"}],
            "phrases": [
                {"channel": channel, "offsetMilliseconds": start, "durationMilliseconds": end - start, "text": text}
                for channel, (_, start, end, text) in enumerate((ANN, BO))
            ],
        },
        relabelled("ch_0", "ch_1"),
    ),
    "azure-sdk": (
        "azure",
        [
            {"RecognitionStatus": "Success", "DisplayText": text, "Offset": a * 10_000, "Duration": (b - a) * 10_000}
            for _, a, b, text in (ANN, BO)
        ],
        relabelled(None, None),
    ),
    "speechmatics": (
        "speechmatics",
        {"format": "2.9", "job": {"id": "j"}, "results": [*_speechmatics_items()]},
        relabelled("S1", "S2"),
    ),
    "speechmatics-old": (
        "speechmatics",
        {
            "speakers": [{"name": "F1", "time": "1.00"}, {"name": "M1", "time": "3.00"}],
            "words": [{"name": text, "time": f"{a:.2f}", "duration": f"{b - a:.2f}"} for text, a, b, _ in WORDS],
        },
        relabelled("F1", "M1"),
    ),
    "elevenlabs": ("elevenlabs", {"text": "", "words": elevenlabs_words(WORDS)}, relabelled("speaker_0", "speaker_1")),
    "elevenlabs-channels": (
        "elevenlabs",
        {"transcripts": [{"channel_index": who, "words": elevenlabs_words(words_of(who))} for who in (1, 0)]},
        relabelled("speaker_0", "speaker_1"),
    ),
    "ibm": (
        "ibm",
        {
            "result_index": 0,
            "results": [ibm_result(WORDS)],
            "speaker_labels": [{"from": a, "to": b, "speaker": who, "final": False} for _, a, b, who in WORDS],
        },
        relabelled("0", "1"),
    ),
    "ibm-job": (
        "ibm",
        {"status": "completed", "results": [{"results": [ibm_result(words_of(0)), ibm_result(words_of(1))]}]},
        relabelled(None, None),
    ),
    "rev": (
        "rev",
        {"monologues": [{"speaker": who, "elements": [*_rev_elements(words_of(who))]} for who in (0, 1)]},
        relabelled("0", "1"),
    ),
    "gladia": (
        "gladia",
        {"status": "done", "result": {"transcription": {"full_transcript": "all", "utterances": _UTTERANCES}}},
        relabelled("0", "1"),
    ),
    "recall": ("recall", [_recall_turn(0), _recall_turn(1)], [ANN, BO]),
    "recall-old": (
        "recall",
        [
            {"speaker": name, "words": [{"text": text, "start_timestamp": start, "end_timestamp": end}]}
            for name, start, end, text in TURNS
        ],
        [ANN, BO],
    ),
    "fireflies": ("fireflies", {"data": {"transcript": {"id": "m", "sentences": _SENTENCES}}}, [ANN, BO]),
    "fireflies-download": (
        "fireflies",
        [{"sentence": ANN[3], "startTime": "01:01", "endTime": "01:03", "speaker_name": "Ann Lee", "speaker_id": 0}],
        [("Ann Lee", 61_000, 63_000, ANN[3])],
    ),
    "fathom-api": (
        "fathom-api",
        {
            "transcript": [
                {"speaker": {"display_name": name}, "text": text, "timestamp": f"00:00:{start:02.0f}"}
                for name, start, _, text in TURNS
            ]
        },
        starts_only(*NAMES),
    ),
    "transformers": (
        "transformers",
        {"text": "all", "chunks": [{"timestamp": [start, end], "text": f" {text}"} for _, start, end, text in TURNS]},
        relabelled(None, None),
    ),
    "transformers-words": (
        "transformers",
        {"text": "all", "chunks": [{"timestamp": [start, end], "text": f" {text}"} for text, start, end, _ in WORDS]},
        [(None, 1000, 4020, "Shall we start? Yes, go.")],
    ),
    "openai": ("whisper", {"text": "Hello.", "languages": [{"code": "en"}]}, [(None, None, None, "Hello.")]),
    "chime": (
        "chime",
        [
            {"session_id": "call", "speaker": name, "words": text}
            | {"start_time": f"0:00:{start:05.2f}", "end_time": f"0:00:{end:05.2f}"}
            for name, start, end, text in TURNS
        ],
        [ANN, BO],
    ),
    "soniox": ("soniox", {"id": "1", "text": "", "tokens": SONIOX_TOKENS}, relabelled("0", "1")),
    "soniox-tokens": ("soniox", SONIOX_TOKENS, relabelled("0", "1")),
    "soniox-stream": (
        "soniox",
        [
            {"tokens": [SONIOX_TOKENS[0] | {"is_final": False}], "final_audio_proc_ms": 0},
            {"tokens": [token | {"is_final": True} for token in SONIOX_TOKENS], "final_audio_proc_ms": 4020},
            {"tokens": [{"text": "Ja", "is_final": True, "translation_status": "translation"}, {"text": "<end>"}]},
            {"tokens": [], "finished": True},
        ],
        relabelled("0", "1"),
    ),
    "teams-json": (
        "teams-json",
        {
            "entries": [
                {
                    "text": text,
                    "speakerId": f"{start}@tenant",
                    "speakerDisplayName": name,
                    "startOffset": f"00:00:{start:010.7f}",
                    "endOffset": f"00:00:{end:010.7f}",
                }
                for name, start, end, text in TURNS
            ]
        },
        [ANN, BO],
    ),
    "meetily": (
        "meetily",
        {
            "segments": [
                {"text": text, "audio_start_time": start, "audio_end_time": end, "display_time": "18:00:02"}
                for _, start, end, text in TURNS
            ],
            "total_segments": 2,
        },
        relabelled(None, None),
    ),
    "assemblyai-sentences": (
        "assemblyai",
        {"id": "1", "sentences": [assemblyai_passage(words_of(who)) | {"speaker": "AB"[who]} for who in (0, 1)]},
        relabelled("A", "B"),
    ),
    "assemblyai-paragraphs": ("assemblyai", {"paragraphs": [assemblyai_passage(WORDS)]}, relabelled("A", "B")),
    "nemo-manifest": (
        "rows",
        [
            {"audio_filepath": "a/call.wav", "offset": start, "duration": end - start, "text": "no", "pred_text": text}
            for _, start, end, text in TURNS
        ],
        relabelled(None, None),
    ),
    "qmsum": (
        "qmsum",
        {"topic_list": [], "meeting_transcripts": [{"speaker": name, "content": text} for name, _, _, text in TURNS]},
        UNTIMED,
    ),
}

MORE_TEXT = {
    "textgrid": ("textgrid", textgrid(*_TIERS), [ANN, BO]),
    "textgrid-short": ("textgrid", textgrid(*_TIERS, short=True), [ANN, BO]),
    "elan": (
        "elan",
        eaf(eaf_tier('TIER_ID="A" PARTICIPANT="Ann Lee"', ANN[3]) + eaf_tier('TIER_ID="Bo"', BO[3], 3)),
        [ANN, BO],
    ),
    "rev-nlp": (
        "rev-nlp",
        "token|speaker|ts|endTs|punctuation|case|tags\n"
        + "".join(f"{w.rstrip('?,.')}|{who}|{a}|{b}|{w[-1].strip('le')}|LC|[]\n" for w, a, b, who in WORDS),
        relabelled("0", "1"),
    ),
    "fathom": (
        "fathom",
        "Weekly call - March 02\nVIEW RECORDING - 1 mins (No highlights): https://example.invalid/1\n\n---\n\n"
        "0:01 - Ann Lee\n  Shall we\n  start?\n\n0:03 - Bo\n  Yes, go.\n",
        starts_only(*NAMES),
    ),
    "stamp-first": (
        "stamped-text",
        "[00:00:01] Ann Lee: Shall we\nstart?\n[00:00:03] Bo: Yes, go.\n",
        starts_only(*NAMES),
    ),
    "name-first": ("stamped-text", "Ann Lee (00:01):\nShall we start?\n\nBo (00:03):\nYes, go.\n", starts_only(*NAMES)),
    "whisper-cpp-stdout": (
        "whisper-stdout",
        "\n[00:00:01.000 --> 00:00:02.500]  (speaker 0) Shall we start? [SPEAKER_TURN]\n"
        "[00:00:03.000 --> 00:00:04.020]  (speaker ?) Yes, go.\n[00:00:04.020 --> 00:00:09.000]   [BLANK_AUDIO]\n",
        relabelled("0", None),
    ),
    "openai-whisper-stdout": (
        "whisper-stdout",
        "Detecting language using up to the first 30 seconds. Use `--language` to specify the language\n"
        "Detected language: English\n[00:01.000 --> 00:02.500]  Shall we start?\n[00:03.000 --> 00:04.020]  Yes, go.\n",
        relabelled(None, None),
    ),
}
UTTERANCE_LISTS = {
    "kaldi": ("kaldi", "ann_001 Shall we start?\nbo_002 Yes, go.\n"),
    "bars": ("kaldi", "ann_001|Shall we start?\nbo_002 | Yes, go.\n"),
    "files-and-bars": ("kaldi", "wavs/ann_001.wav|Shall we start?\nwavs/bo_002.wav|Yes, go.\n"),
    "files-and-colons": ("kaldi", "ann_001.wav: Shall we start?\nbo_002.wav: Yes, go.\n"),
    "files-and-commas": ("kaldi", "ann_001.wav,Shall we start?\nbo_002.wav,Yes, go.\n"),
    "ids.csv": ("csv", 'Utterance ID,transcript\nann_001,Shall we start?\nbo_002,"Yes, go."\n'),
    "keys.jsonl": ("rows", '{"key": "ann_001", "text": "Shall we start?"}\n{"key": "bo_002", "text": "Yes, go."}\n'),
    "trn": ("trn", "Shall we start? (ann_001)\nYes, go. (bo_002)\n"),
    "common-voice": (
        "csv",
        "client_id\tpath\tsentence\tage\nc1\tann_001.mp3\tShall we start?\t\nc2\tbo_002.mp3\tYes, go.\t\n",
    ),
    "metadata.csv": (
        "csv",
        'file_name,transcription\ndata/ann_001.flac,Shall we start?\ndata/bo_002.flac,"Yes, go."\n',
    ),
    "metadata.jsonl": (
        "rows",
        '{"file_name": "ann_001.wav", "sentence": "Shall we start?"}\n'
        '{"file_name": "bo_002.wav", "sentence": "Yes, go."}\n',
    ),
    "nemo": (
        "rows",
        '{"audio_filepath": "C:\\\\a\\\\ann_001.wav", "pred_text": "Shall we start?"}\n'
        '{"audio_filepath": "C:\\\\a\\\\bo_002.wav", "pred_text": "Yes, go."}\n',
    ),
}
MORE_SAMPLES = MORE_JSON | MORE_TEXT
