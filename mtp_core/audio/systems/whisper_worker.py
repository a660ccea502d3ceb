"""A program that prints Whisper's transcript of one file: `python whisper_worker.py MODEL_FOLDER AUDIO LANGUAGE`."""

import json
import sys

from faster_whisper import BatchedInferencePipeline, WhisperModel

from mtp_core.audio.files import read_audio

_SAMPLE_RATE = 16_000


def transcribe(model_folder: str, audio: str, language: str) -> dict[str, object]:
    model = WhisperModel(model_folder, device="cpu", compute_type="int8", cpu_threads=1)
    samples = read_audio(audio, _SAMPLE_RATE)  # faster-whisper's own reader fails with av 19.
    # This pipeline cuts at pauses and never samples, so the same audio gives the same words. The sequential one
    # decodes the last second of a file on its own, and invents whole sentences there.
    segments, details = BatchedInferencePipeline(model).transcribe(samples, language=language or None, batch_size=1)
    rows = [{"start": segment.start, "end": segment.end, "text": segment.text} for segment in segments]
    return {"text": "".join(row["text"] for row in rows), "segments": rows, "language": details.language}


if __name__ == "__main__":
    json.dump(transcribe(*sys.argv[1:]), sys.stdout, indent=1)
