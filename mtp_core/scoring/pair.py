"""One recording's reference and hypothesis, ready to be scored anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Speech
from mtp_core.transcripts.nist_marks import NistMarks


@dataclass(frozen=True, kw_only=True)
class Side:
    speech: Speech = field(default_factory=Speech)
    path: str | None = None
    """None if the recording is missing from this side."""
    has_no_place_for_words: bool = False
    lacks_words: bool = False
    lacks_times: bool = False
    has_estimates: bool = False
    has_clock_times: bool = False
    offset: int | None = None
    names: dict[str | None, str] = field(default_factory=dict)
    """The speaker map."""
    marks: NistMarks = field(default_factory=NistMarks)
    segment_channels: Sequence[str] = ()
    """Each segment's channel, if there are several and the words are scored."""

    @property
    def named_speakers(self) -> list[str]:
        return [self.names.get(label, label) for label in self.speech.labels if label is not None]

    @property
    def lacks_speakers(self) -> bool:
        return len(self.speech.labels) == 1 and self.speech.labels[0] is None

    @property
    def is_silent(self) -> bool:
        return not len(self.speech.start)


@dataclass(frozen=True, kw_only=True)
class Pair:
    recording: str
    reference: Side
    hypothesis: Side
    regions: Array | None = None
    unscored: Array | None = None
    tags: tuple[str, ...] = ()
    source: str | None = None
    """The recording that this is a copy of, if it is one."""

    @property
    def has_unknown_offset(self) -> bool:
        """Whether a side counts from its first speech, and nobody has said when that was."""
        if self.reference.is_silent or self.hypothesis.is_silent or self.hypothesis.offset is not None:
            return False
        return self.reference.has_clock_times or self.hypothesis.has_clock_times

    @property
    def has_guessed_times(self) -> bool:
        return self.reference.has_estimates or self.hypothesis.has_estimates or self.has_unknown_offset

    @property
    def lacks_times(self) -> bool:
        return self.reference.lacks_times or self.hypothesis.lacks_times
