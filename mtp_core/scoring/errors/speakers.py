"""Each speaker's errors over all recordings."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from mtp_core.metrics.word_classes import is_placeholder
from mtp_models.dicts.score_result import PooledSpeaker, SpeakerErrors


def pooled_speakers(rows: Iterable[SpeakerErrors]) -> list[PooledSpeaker]:
    """The most errors first. A label such as `SPEAKER_01` is another person in each recording, so it is not pooled."""
    totals: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
    for row in rows:
        recording = None
        if is_placeholder(row["speaker"]):
            recording = row["recording"]
        errors = row["substitutions"] + row["deletions"] + row["insertions"]
        totals[row["speaker"], recording].update(recordings=1, words=row["words"], errors=errors)
    pooled: list[PooledSpeaker] = []
    for (speaker, recording), total in totals.items():
        rate = None
        if total["words"]:
            rate = total["errors"] / total["words"]
        pooled.append(
            {
                "speaker": speaker,
                "recording": recording,
                "recordings": total["recordings"],
                "words": total["words"],
                "errors": total["errors"],
                "rate": rate,
            }
        )
    return sorted(pooled, key=lambda row: -row["errors"])
