# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Count, Sha256, Text
from .judge_result import Usage
from .result import Ends, FindingRow, MeasurementRows, RowSample, ScoreGate
from .score_result import InputFile, ScoresByMetric, SharedMeetings

RowVerdict: TypeAlias = Literal[
    "supported", "unsupported", "wrong_owner", "wrong_date", "bad_citation", "omitted", "unscored"
]
"""
What is wrong with a row of the notes, or `supported`.
"""


LeftOutReason: TypeAlias = Literal["title", "detail", "notice", "placeholder", "transcript", "margin", "skipped"]
"""
What a text that is not scored was taken for. `margin` is outside the notes' body; `skipped` is under a heading that the user named.
"""


class LeftOutText(TypedDict):
    """
    A text of the notes that is not scored.
    """

    meeting: str
    """
    Its meeting.
    """
    line: int | None
    """
    Its line; in Word, its paragraph, or null outside the body.
    """
    text: str
    """
    Its words.
    """
    reason: LeftOutReason
    """
    What it was taken for.
    """


class NotesAttempt(TypedDict):
    """
    A note-taker on one meeting. A failure has no figures.
    """

    failure: str | None
    """
    Why it gave no notes; null if it gave some.
    """
    wall_seconds: float | None
    """
    The time that it took.
    """
    cpu_seconds: float | None
    """
    Of all its processes.
    """
    peak_memory_mb: float | None
    """
    Of all its processes.
    """


class MeetingCounts(TypedDict):
    """
    One metric in one meeting.
    """

    errors: float | None
    """
    What is surely wrong, in the unit of `total`.
    """
    total: float | None
    """
    All that there is to count.
    """
    unclear: NotRequired[float]
    """
    What the checker cannot tell, which counts for neither side.
    """
    suspected: NotRequired[float]
    """
    The part of `unclear` that the checker would guess to be wrong.
    """


class ScoreRange(TypedDict):
    """
    A score with all of its unclear rows going one way, and all going the other. It is no confidence interval.
    """

    low: float
    """
    The lowest rate.
    """
    high: float
    """
    The highest rate.
    """
    unclear_rows: Count
    """
    The rows that make the difference.
    """
    suspected_rows: NotRequired[Count]
    """
    Those of them that the checker would guess to be wrong.
    """


class ReviewSummary(TypedDict):
    """
    Who answered, and how well they agree on this system's rows.
    """

    reviewers: list[str | None]
    """
    For each review, the name that its reviewer gave, or null.
    """
    shared_rows: Count
    """
    The rows that several of them answered.
    """
    agreement: float | None
    """
    The share of those on which all agree; null if there are none.
    """
    alpha: float | None
    """
    Krippendorff's alpha, where 0 is chance; null if no answers differ at all.
    """


class CopiedWords(TypedDict):
    """
    The words of the notes that lie in a run of six or more that the transcript has too.
    """

    rate: float | None
    """
    Their share; null if the notes have no words.
    """
    copied_words: Count
    """
    Their number.
    """
    words: Count
    """
    All words of the notes.
    """


class Quote(TypedDict):
    """
    One span of the transcript.
    """

    id: str
    """
    Its id.
    """
    speaker: str | None
    """
    Its speaker.
    """
    start_s: NotRequired[float | None]
    """
    When the span starts; null if it has no time.
    """
    text: str
    """
    Its words.
    """


class MatchRates(TypedDict):
    """
    How a section matches the reference's; null with nothing to count, or with too many unclear rows.
    """

    precision: float | None
    """
    Matches over generated rows.
    """
    recall: float | None
    """
    Matches over reference rows.
    """
    f1: float | None
    """
    Their harmonic mean.
    """


class NotesItem(TypedDict):
    """
    One row's verdict.
    """

    meeting: str
    """
    The meeting.
    """
    section: str
    """
    The section.
    """
    text: str
    """
    The row's wording.
    """
    owner: str | None
    """
    A task's owner, or the name of a memory.
    """
    due: str | None
    """
    A task's date.
    """
    cited: list[str]
    """
    The spans that it cites.
    """
    verdict: RowVerdict
    """
    Its gravest fault.
    """
    certainty: NotRequired[Literal["sure", "unclear"]]
    """
    `unclear` if the checker cannot tell. A row is surely unsupported only if the transcript says otherwise.
    """
    reason: str
    """
    Why.
    """
    supported: bool | None
    """
    Whether the transcript supports it, whatever it cites.
    """
    grounded: bool | None
    """
    Whether its citations exist and support it.
    """
    score: float | None
    """
    The checker's score, from 0 to 1.
    """
    quotes: NotRequired[list[Quote]]
    """
    For a row with a fault: the first few of the spans that the checker went by.
    """
    excerpts: NotRequired[list[Quote]]
    """
    For a row that has a fault or is unclear: only the sentences that bear on it. Show these to a reader.
    """
    evidence: list[str]
    """
    The spans that the checker went by.
    """
    reference: str | None
    """
    The reference's row that it matches.
    """


class NotesRun(TypedDict):
    """
    How a note-taker fared when mtp ran it.
    """

    attempts: dict[str, NotesAttempt]
    """
    By meeting.
    """
    why_unmeasured: str | None
    """
    Why its CPU time and memory cannot be measured.
    """


class ReviewedScore(TypedDict):
    """
    What a score from a review rests on.
    """

    sample: RowSample
    """
    Its rows, and those with an answer.
    """
    range: Ends
    """
    The estimate with all new, skipped and disputed rows going one way, and the other; null if there are none.
    """


class NotesRecipe(TypedDict):
    """
    The inputs and the settings of one system's scores.
    """

    generated: Text
    """
    The path of the notes.
    """
    transcript: InputFile | None
    """
    What was said.
    """
    reference: str | None
    """
    The path of the true notes.
    """
    reviews: NotRequired[list[str]]
    """
    The path of each review.
    """
    threshold: float
    """
    The checker's threshold.
    """
    headings: NotRequired[dict[str, str]]
    """
    The meaning of each heading that the user named.
    """
    date: NotRequired[str]
    """
    The day of the meeting, as YYYY-MM-DD, if it was given.
    """
    encoding: NotRequired[str]
    """
    The encoding of notes that are not Unicode, if it was given.
    """
    from_result: NotRequired[dict[str, str]]
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """
    files: dict[str, Sha256]
    """
    The SHA-256 of each file that was read, by its path as it was given.
    """


class NotesDetails(TypedDict):
    """
    The counts behind the scores.
    """

    action_items: MatchRates
    """
    Of `action_items`.
    """
    decisions: MatchRates
    """
    Of `decisions`.
    """
    open_questions: MatchRates
    """
    Of `open_questions`.
    """
    memory_entities: MatchRates
    """
    Of `memory_entities`.
    """
    unsupported_generated_items: Count
    """
    The rows that are surely hallucinated.
    """
    generated_items: Count
    """
    The generated rows, repeats included.
    """
    reference_items: Count
    """
    The distinct rows of the reference.
    """
    grounded_items: Count
    """
    The rows that are surely grounded.
    """


class NotesResult(TypedDict):
    """
    One system's scores: what `mtp notes --format json` prints.
    """

    kind: Literal["mtp.notes_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    name: str
    """
    The system's name.
    """
    checker: str
    """
    What checked the claims.
    """
    reference_digest: str
    """
    A digest of the transcripts and the reference.
    """
    summary_factuality: float | None
    """
    Supported summary rows over all of them.
    """
    action_item_owner_date: float | None
    """
    F1 of tasks that match with their owner and date.
    """
    decision_extraction: float | None
    """
    F1 of decisions.
    """
    open_question_extraction: float | None
    """
    F1 of open questions.
    """
    memory_entity_correctness: float | None
    """
    F1 of memories.
    """
    hallucination_rate: float | None
    """
    Rows that neither the transcript nor the reference bears out, over all rows.
    """
    omission_rate: float | None
    """
    Reference rows with no match, over all of them.
    """
    source_grounding: float | None
    """
    Rows whose citations exist and support them, over all rows.
    """
    notes_factuality: float | None
    """
    Supported rows over all rows.
    """
    action_item_extraction: float | None
    """
    F1 of tasks, whatever their owner and date.
    """
    metrics: ScoresByMetric
    """
    Those scores with their counts, and the reason for each null.
    """
    reference_digests: NotRequired[dict[str, str]]
    """
    A digest of each meeting's transcript and reference.
    """
    meeting_counts: NotRequired[dict[str, dict[str, MeetingCounts]]]
    """
    By meeting and metric, the counts from which a later run pools the meetings that it shares.
    """
    ranges: NotRequired[dict[str, ScoreRange]]
    """
    For each score that unclear rows could move: how far. A score whose range is over 0.1 wide is null.
    """
    estimates: NotRequired[dict[str, ReviewedScore]]
    """
    Each score that comes from a review's answers. It has an interval, unless every row has an agreed answer.
    """
    review: NotRequired[ReviewSummary]
    """
    Present if a review was given.
    """
    copied: NotRequired[CopiedWords]
    """
    How much is copied from the transcript.
    """
    left_out: NotRequired[list[LeftOutText]]
    """
    Each line of the notes, or part of a line, that is no row.
    """
    run: NotRequired[NotesRun]
    """
    Present if mtp ran the note-taker.
    """
    usage: NotRequired[Usage | None]
    """
    With a judge: the tokens of every reply of the run, for all of its systems.
    """
    cost: NotRequired[float | None]
    """
    With a judge: their price; null without prices or counts.
    """
    meetings: dict[str, dict[str, float | None]]
    """
    Each meeting's scores.
    """
    recipe: NotRequired[NotesRecipe | None]
    """
    How to score this again, for `mtp verify`; null if an input was no file.
    """
    details: NotesDetails
    """
    The counts behind the scores.
    """
    items: list[NotesItem]
    """
    A verdict on each generated or omitted row.
    """
    passed: bool
    """
    Whether every gate passed, and no finding is an error.
    """
    gates: list[ScoreGate]
    """
    Each gate.
    """
    shared_meetings: NotRequired[SharedMeetings]
    """
    Present if the baseline has other meetings.
    """
    findings: list[FindingRow]
    """
    What the reader should know.
    """
    measurements: NotRequired[MeasurementRows]
    """
    Every number, as rows.
    """
