"""One recording's reference and hypothesis, ready to be scored anywhere."""

import hashlib
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mtp_core.base.findings import Finding
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Speech
from mtp_core.transcripts.nist_marks import NistMarks
from mtp_models.dicts.score_result import CoveredPart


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
    findings: Sequence[Finding] = ()
    """What its reader said of the file."""
    offset: int | None = None
    """What the user had added to its times."""
    found_offset: int | None = None
    """What was added because the words show another clock."""
    keeps_its_clock: bool = False
    """If so, no offset is looked for."""
    names: dict[str | None, str] = field(default_factory=dict)
    """The speaker map."""
    marks: NistMarks = field(default_factory=NistMarks)
    segment_channels: Sequence[str] = ()
    """Each segment's channel, if there are several."""

    @property
    def applied_offset(self) -> int | None:
        return self.found_offset or self.offset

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
    is_english: bool = False
    has_unspaced_script: bool = False
    """These two are of the reference, and are only looked for under `auto`."""
    covered: CoveredPart | None = None
    """Set if the hypothesis covers only part of the reference."""
    has_other_time_unit: bool = False
    has_unsteady_clock: bool = False

    @cached_property
    def true_names(self) -> dict[str | None, str]:
        """What the hypothesis calls each of its speakers, after the speaker map. The reference's spelling wins."""
        mapped = self.hypothesis.names
        as_mapped, as_known = speller(mapped), speller(self.reference.speech.labels)
        labels = [label for label in self.hypothesis.speech.labels if label is not None]
        return {label: as_known(mapped.get(as_mapped(label), label)) for label in labels}

    @property
    def has_unknown_offset(self) -> bool:
        """Whether a side counts from its first speech, and nobody has said when that was."""
        if self.reference.is_silent or self.hypothesis.is_silent or self.hypothesis.applied_offset is not None:
            return False
        return self.reference.has_clock_times or self.hypothesis.has_clock_times

    @property
    def has_estimates(self) -> bool:
        return self.reference.has_estimates or self.hypothesis.has_estimates

    @property
    def has_guessed_times(self) -> bool:
        return self.has_estimates or self.has_unknown_offset

    @property
    def lacks_times(self) -> bool:
        return self.reference.lacks_times or self.hypothesis.lacks_times


def speller(known: Collection[str | None]) -> Callable[[str], str]:
    """Maps a name to the known one that differs only in case, spaces or encoding, as `ANN LEE` and `Ann_Lee` do."""
    alike: dict[str, list[str]] = {}
    for name in filter(None, known):
        alike.setdefault(_folded(name), []).append(name)

    def spelled(name: str) -> str:
        candidates = alike.get(_folded(name), ())
        return candidates[0] if len(candidates) == 1 else name

    return spelled


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def digest_of_reference(pair: Pair, *, with_words: bool) -> str:
    """A digest of the turns and the scored time, and after it one of the words, if any metric read them."""
    speech = pair.reference.speech
    turns = hashlib.sha256(ascii(list(speech.labels)).encode())
    for array in speech.speaker, speech.start, speech.end, pair.regions, pair.unscored:
        turns.update(b"|")
        if array is not None:
            turns.update(array.astype("<i8").tobytes())
    if not (with_words and speech.texts):
        return turns.hexdigest()[:16]
    words = "\n".join([*speech.texts, ascii(speech.choices)]).encode(errors="surrogatepass")
    return f"{turns.hexdigest()[:16]}-{hashlib.sha256(words).hexdigest()[:16]}"
