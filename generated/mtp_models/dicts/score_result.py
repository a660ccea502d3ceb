# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Count, NonNegative, Ratio, Sha256, Text
from .result import FindingRow, MeasurementRows, ScoreGate
from .run_attempt import RunAttempt

NormalizerName: TypeAlias = Literal["auto", "basic", "english", "none", "whisper_english"]
"""
The normalisers, and `auto`, which chooses one for each recording.
"""


TokenUnit: TypeAlias = Literal["word", "char", "mixed"]
"""
The tokens that word metrics can count.
"""


StretchKind: TypeAlias = Literal["invented", "loop", "added", "dropped"]
"""
The ways in which a whole stretch can be wrong.
"""


class Bootstrap(TypedDict):
    """
    The resampling of recordings.
    """

    seed: Count
    """
    The seed.
    """
    resamples: Count
    """
    How many resamples were drawn.
    """
    unit: NotRequired[Literal["source"]]
    """
    What was resampled: each source recording with all its copies. Where this is absent, each recording was drawn alone.
    """
    draws: NotRequired[Literal["indexes"]]
    """
    `indexes` if each resample was drawn as indexes of sources. Where this is absent, it was one multinomial draw.
    """


class LiveWaits(TypedDict):
    """
    The waits behind one latency.
    """

    from_s: list[float]
    """
    When each began, in seconds of audio.
    """
    ms: list[float | None]
    """
    How long each took; null if the answer never came.
    """
    slight: Count
    """
    How many further turns got no answer, because a word or two went unheard or the next turn came soon.
    """
    early: Count
    """
    How many turns were also answered before their end, apart from the waits that are negative.
    """


class LiveCount(TypedDict):
    """
    The two sides of a rate.
    """

    errors: NonNegative
    """
    The turns, words, connections or seconds that count against the product.
    """
    total: NonNegative
    """
    All of them.
    """


class Excerpt(TypedDict):
    """
    A few seconds of one item's audio.
    """

    system: str
    """
    The system that went wrong in it.
    """
    recording: str
    """
    The item's id.
    """
    start_s: NonNegative
    """
    Where it starts.
    """
    end_s: NonNegative
    """
    Where it ends.
    """
    audio: str
    """
    The path of an MP3 file, from the run's folder.
    """


class Resources(TypedDict):
    """
    What a system used for the items that it transcribed. Start-up, such as loading a model, is included.
    """

    real_time_factor: float | None
    """
    Seconds on the clock for each second of audio.
    """
    cpu_seconds: float | None
    """
    User and system time of the whole process tree, over all items.
    """
    peak_memory_mb: float | None
    """
    The most resident memory that the process tree held for one item, in units of 2^20 bytes.
    """
    audio_seconds: NonNegative
    """
    The length of those items.
    """
    reason: str | None
    """
    Why a figure is null.
    """
    timing_caveat: str | None
    """
    Says so if items ran side by side, which disturbs the timing.
    """


class ItemFailure(TypedDict):
    """
    An item for which a system gave no transcript.
    """

    id: str
    """
    The item's id.
    """
    reason: str
    """
    What went wrong.
    """


class SpeakerPair(TypedDict):
    """
    Two speakers that are taken for one person.
    """

    reference: str | None
    """
    The reference's label; null for unlabelled speech.
    """
    hypothesis: str | None
    """
    The hypothesis's label; null for unlabelled speech.
    """


class Difference(TypedDict):
    """
    A paired comparison.
    """

    difference: float
    """
    This rate less the other.
    """
    interval: list[float] | None
    """
    The ends of its 95 % interval; null for one recording.
    """
    p_value: float | None
    """
    Of a two-sided permutation test; null for one recording.
    """


class ScoreOptions(TypedDict):
    """
    The options of `score` that bear on its result.
    """

    metrics: list[str]
    """
    The metrics that were asked for.
    """
    normalize: NormalizerName
    """
    What counted as the same word. It is `auto` only if the recordings differ in language.
    """
    unit: TokenUnit
    """
    The token of the word metrics. `mixed` is a word, but a character in a script without spaces.
    """
    equivalences: NotRequired[list[list[str]]]
    """
    The groups of spellings that counted as the same, if there were any.
    """
    hypothesis_alternatives: NotRequired[bool]
    """
    Whether the best of a hypothesis's alternatives was taken. It is present only when true.
    """
    find_offsets: NotRequired[bool]
    """
    Whether a hypothesis on another clock was moved to the reference's. It is present only when true.
    """
    lenient: NotRequired[bool]
    """
    Whether a file that seems misread was scored. It is present only when true.
    """
    collar_total_s: NonNegative
    """
    DER's whole collar.
    """
    skip_overlap: bool
    """
    Whether overlap was left out.
    """
    max_pause_s: NotRequired[NonNegative]
    """
    A longer pause between timed words was silence. If it is absent, spans were scored whole.
    """
    word_collar_s: NonNegative
    """
    The collar of the timed word metrics.
    """
    optional_words: NotRequired[bool]
    """
    Whether a word in round brackets could be left out. It is present only when true.
    """
    keywords: NotRequired[list[str]]
    """
    The keywords, if they came from no file.
    """
    explain: bool
    """
    Whether the errors were explained.
    """
    cross_check: bool
    """
    Whether the peers were run.
    """


class InputFile(TypedDict):
    """
    A file or a folder, and how it was read.
    """

    path: Text
    """
    Its path as it was given.
    """
    format: str | None
    """
    Its format; null if it was detected.
    """
    lenient: bool
    """
    Whether damage was skipped.
    """
    encoding: str | None
    """
    Its encoding; null if it was detected.
    """


class CoveredPart(TypedDict):
    """
    The part of a reference that a hypothesis covers. The rest counts as missed.
    """

    start_share: Ratio
    """
    The share of the speech before it.
    """
    end_share: Ratio
    """
    The share of the speech up to its end.
    """
    start_s: float | None
    """
    Its start; null if the reference has no times.
    """
    end_s: float | None
    """
    Its end; null if the reference has no times.
    """


class PooledSpeaker(TypedDict):
    """
    One reference speaker's errors in all recordings.
    """

    speaker: str | None
    """
    The label; null for unlabelled speech.
    """
    recording: str | None
    """
    The recording, for a label such as `SPEAKER_01`, which is not pooled; else null.
    """
    recordings: Count
    """
    How many recordings the speaker is in.
    """
    words: Count
    """
    The speaker's words.
    """
    errors: Count
    """
    Substitutions, deletions and insertions.
    """
    rate: float | None
    """
    `errors` over `words`; null without words.
    """


class Stretch(TypedDict):
    """
    A run of words that is wrong as a whole.
    """

    kind: StretchKind
    """
    `invented` is in the reference's silence, `loop` repeats itself, and `added` is any other long insertion.
    """
    recording: str
    """
    The recording.
    """
    speaker: str | None
    """
    Of its first word: the reference's if it was dropped, else the hypothesis's.
    """
    start_s: float | None
    """
    Where it starts; null if neither side has times.
    """
    end_s: float | None
    """
    Where it ends; null if neither side has times.
    """
    words: Count
    """
    How many of its words are errors.
    """
    text: str
    """
    Its first 30 words, as they were written.
    """


class Mishearing(TypedDict):
    """
    What was heard in place of a keyword.
    """

    text: str | None
    """
    As it was written; null if nothing was heard.
    """
    count: Count
    """
    How often.
    """


class Confusion(TypedDict):
    """
    One error, and how often it was made.
    """

    reference: str | None
    """
    What was said; null for an insertion.
    """
    hypothesis: str | None
    """
    What was heard; null for a deletion.
    """
    count: Count
    """
    How often.
    """


class SpeakerErrors(TypedDict):
    """
    One reference speaker's share of the WER.
    """

    recording: str
    """
    The recording.
    """
    speaker: str | None
    """
    The label; null for unlabelled speech.
    """
    words: Count
    """
    The speaker's words.
    """
    substitutions: Count
    """
    Words that were replaced.
    """
    deletions: Count
    """
    Words that were lost.
    """
    insertions: Count
    """
    Words that were added after one of this speaker's.
    """


class PeerCheck(TypedDict):
    """
    Another scorer's result for one metric and recording.
    """

    recording: str
    """
    The recording.
    """
    metric: str
    """
    The metric.
    """
    peer: str
    """
    The scorer.
    """
    errors: float
    """
    Its errors.
    """
    total: float
    """
    Its total.
    """
    status: Literal["agrees", "explained", "disagrees"]
    """
    `explained` means that it agrees once it follows mtp's convention.
    """
    explanation: str | None
    """
    That convention.
    """


SystemNames: TypeAlias = list[str]
"""
Systems, by name.
"""


class SharedMeetings(TypedDict):
    """
    The meetings of a run and of its baseline. The baseline's gates are on the shared ones alone.
    """

    compared: list[str]
    """
    Those that both have.
    """
    new: list[str]
    """
    Those that only this run has.
    """
    gone: list[str]
    """
    Those that only the baseline has.
    """


class RunRecord(TypedDict):
    """
    The suite that the systems heard, and how they were run.
    """

    suite: str
    """
    The path of the suite's folder, from the run's folder.
    """
    is_plain_audio: NotRequired[bool]
    """
    Whether `suite` is a sound file or a folder of them, with no reference. There are no error rates then.
    """
    encoding: NotRequired[str]
    """
    With plain audio: that of the transcripts, if it was given.
    """
    audio_digest: Sha256
    """
    A digest of the items' ids and audio. A baseline must have the same.
    """
    synthetic: bool
    """
    Whether any of the speech is synthetic.
    """
    audio_seconds: NonNegative
    """
    The length of all items.
    """
    jobs: int | None
    """
    How many items ran at once; null with an executor.
    """
    cpu_count: int | None
    """
    The processors of the machine that started the run.
    """
    reused: Count
    """
    How many attempts were kept from an earlier start in the same folder.
    """
    excerpts: list[Excerpt]
    """
    The stretches with the most errors, which the page plays.
    """
    live_clips: NotRequired[list[Excerpt]]
    """
    In a live run: the stretches that the page plays with their captions. Silence may follow the item's end.
    """


class LiveItem(TypedDict):
    """
    The cases in one live log, from which its metrics are pooled.
    """

    waits: dict[str, LiveWaits]
    """
    By latency.
    """
    counts: dict[str, LiveCount]
    """
    By rate.
    """
    amounts: dict[str, int]
    """
    The bytes, by metric.
    """
    missing: dict[str, str]
    """
    By metric: why this item cannot give it. No value is then pooled over the item.
    """
    late_ms: list[list[int]]
    """
    How late `mtp` sent the audio: pairs of whole milliseconds and the number of chunks, in order.
    """
    network: NotRequired[str]
    """
    The relay's condition, if the log names one.
    """
    compression: bool
    """
    Whether any connection was compressed.
    """
    unread_messages: Count
    """
    The messages that broke the protocol.
    """


class MetricScore(TypedDict):
    """
    One metric.
    """

    rate: float | None
    """
    `errors` over `total`; for an accuracy, 1 less that. Error rates can exceed 1.
    """
    errors: float | None
    """
    The errors, in the unit of `total`.
    """
    total: float | None
    """
    Reference words, characters, seconds or speakers; for WDER, aligned words.
    """
    higher_is_better: NotRequired[bool]
    """
    Whether the rate is the share that is right.
    """
    signature: str
    """
    The metric, the settings that bear on it, and mtp's version.
    """
    parts: dict[str, float]
    """
    The errors by kind, for a metric that tells kinds apart.
    """
    mapping: list[SpeakerPair] | None
    """
    The speakers that were paired; null for several recordings, or a metric that pairs none.
    """
    is_estimate: bool
    """
    Whether it rests on times that were guessed.
    """
    is_upper_bound: bool
    """
    Whether the true rate may be lower.
    """
    reason: str | None
    """
    Why `rate` is null.
    """
    interval: NotRequired[list[float] | None]
    """
    Pooled, or for a tag: the ends of the 95 % interval; null for one source recording.
    """
    against_first: NotRequired[Difference | None]
    """
    Pooled, or for a tag: the comparison with the first system; null for that system, or where it lacks this rate or has other recordings.
    """
    against_clean: NotRequired[Difference | None]
    """
    For a tag: the comparison with the tag of the same column whose value is `clean`; null if there is none.
    """


class ScoreRecipe(TypedDict):
    """
    The inputs and the options of one system's scores.
    """

    reference: InputFile | None
    """
    The reference; null with `pairs`.
    """
    hypothesis: InputFile | None
    """
    The hypothesis; null with `pairs`.
    """
    pairs: InputFile | None
    """
    The pairs file, if there was one.
    """
    uem: InputFile | None
    """
    The scored regions, if there were any.
    """
    keywords: NotRequired[InputFile | None]
    """
    The file of keywords, if there was one.
    """
    offset_s: float | None
    """
    The seconds that were added to the hypothesis.
    """
    speaker_map: dict[str, str]
    """
    The true names of the hypothesis's speakers.
    """
    options: ScoreOptions
    """
    The options.
    """
    from_result: NotRequired[dict[str, str]]
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """
    files: dict[str, Sha256]
    """
    The SHA-256 of each file that was read, by its path as it was given.
    """


class RecordingInputs(TypedDict):
    """
    The sources of one recording.
    """

    reference: str | None
    """
    The file; null if the reference lacks the recording.
    """
    hypothesis: str | None
    """
    The file; null if the hypothesis lacks the recording.
    """
    offset_s: float | None
    """
    The seconds that were added to the hypothesis.
    """
    tags: list[str]
    """
    The recording's tags.
    """
    source_recording: NotRequired[str]
    """
    The recording that this is a copy of, or its own id.
    """
    is_offset_found: NotRequired[bool]
    """
    Whether `offset_s` was found from the words. It is present only when true.
    """
    covered: NotRequired[CoveredPart]
    """
    Present if the hypothesis covers only part of the reference.
    """


class WrittenErrors(TypedDict):
    """
    The commonest errors, as they were written.
    """

    words: list[Confusion]
    """
    Of all words.
    """
    numbers: list[Confusion]
    """
    Of numbers.
    """
    negations: list[Confusion]
    """
    Of negations.
    """
    names: list[Confusion]
    """
    Of the speakers' names.
    """


class ErrorChanges(TypedDict):
    """
    What one system fixed and broke, against another.
    """

    system: str
    """
    The other system.
    """
    fixed: Count
    """
    The reference's words that only this system has right.
    """
    broken: Count
    """
    Those that only the other has right.
    """
    wrong_in_both: Count
    """
    Those that neither has right.
    """
    more_insertions: int
    """
    This system's insertions less the other's.
    """
    most_fixed: list[Confusion]
    """
    The other system's commonest errors that are gone.
    """
    most_broken: list[Confusion]
    """
    This system's commonest new errors.
    """


class KeywordScore(TypedDict):
    """
    One keyword in all recordings.
    """

    keyword: str
    """
    As the list spells it.
    """
    said: Count
    """
    Its occurrences in the reference.
    """
    hits: Count
    """
    Those of which every word is right.
    """
    false_alarms: Count
    """
    Its occurrences in the hypothesis that are no hit.
    """
    heard_as: list[Mishearing]
    """
    What most often stands in place of a miss.
    """


ScoresByMetric: TypeAlias = dict[str, MetricScore]
"""
Scores by the name of their metric.
"""


class Explanation(TypedDict):
    """
    Where the word errors are.
    """

    alignments: dict[str, str]
    """
    Each recording's alignment, drawn by jiwer.
    """
    confusions: list[Confusion]
    """
    The commonest errors, as normalised words.
    """
    speakers: list[SpeakerErrors]
    """
    The errors of each reference speaker.
    """
    pooled_speakers: NotRequired[list[PooledSpeaker]]
    """
    The same over all recordings, the most errors first.
    """
    as_written: NotRequired[WrittenErrors]
    """
    The commonest errors, before they were normalised.
    """
    stretches: NotRequired[list[Stretch]]
    """
    Invented and dropped speech, the longest first.
    """
    against_first: NotRequired[ErrorChanges]
    """
    For each system but the first: what it fixed and broke.
    """


class SystemScores(TypedDict):
    """
    One system's scores.
    """

    name: str
    """
    The system's name.
    """
    reference_digest: str
    """
    A digest of the reference's speakers, times and words.
    """
    reference_digests: NotRequired[dict[str, str]]
    """
    A digest of each recording's reference, by which a later run knows the meetings that it shares.
    """
    metrics: ScoresByMetric
    """
    The pooled scores.
    """
    left_out: dict[str, str]
    """
    When no metric was named: why each of the others was not computed.
    """
    recordings: dict[str, ScoresByMetric]
    """
    The scores of each recording, by its id.
    """
    tags: dict[str, ScoresByMetric]
    """
    The pooled scores of the recordings that carry each tag.
    """
    worst_conditions: NotRequired[dict[str, str]]
    """
    For each metric, the tag with the worst rate. Only `condition=` tags count, if there are any.
    """
    resources: NotRequired[Resources]
    """
    In a run: what the system used.
    """
    failures: NotRequired[list[ItemFailure]]
    """
    In a run: the items for which the system gave no transcript. Each is scored as all missed.
    """
    attempts: NotRequired[dict[str, RunAttempt]]
    """
    In a run: what became of each item, by its id.
    """
    live: NotRequired[dict[str, LiveItem]]
    """
    In a live run: what each item's log shows, by the item's id.
    """
    inputs: dict[str, RecordingInputs]
    """
    What was scored for each recording.
    """
    recipe: NotRequired[ScoreRecipe | None]
    """
    How to score this again, for `mtp verify` and `mtp html`; null if an input was no file.
    """
    keywords: NotRequired[list[KeywordScore]]
    """
    If keywords were scored: each one, the most missed first.
    """
    explanation: Explanation | None
    """
    Where the word errors are; null unless it was asked for.
    """
    cross_check: list[PeerCheck] | None
    """
    The peers' numbers; null unless they were asked for.
    """


class ScoreResult(TypedDict):
    """
    What `mtp score` and `mtp run` print with `--format json`, and `--baseline` reads.
    """

    kind: Literal["mtp.score_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether every gate passed, and no finding is an error.
    """
    bootstrap: Bootstrap
    """
    How the intervals were drawn.
    """
    systems: list[SystemScores]
    """
    Each system, in the order given, save that the one that `against` names is first.
    """
    gates: list[ScoreGate]
    """
    Each gate, for each system.
    """
    gate_systems: NotRequired[SystemNames]
    """
    The only systems that are gated, if some were chosen.
    """
    shared_meetings: NotRequired[SharedMeetings]
    """
    Present if the baseline has other meetings.
    """
    findings: list[FindingRow]
    """
    What the reader of these numbers should know.
    """
    run: NotRequired[RunRecord]
    """
    In the result of `mtp run`: what was run.
    """
    measurements: NotRequired[MeasurementRows]
    """
    Every number, as rows.
    """
