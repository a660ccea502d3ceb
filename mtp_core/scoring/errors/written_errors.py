"""Errors as they were written: one system's, and what a second system changed."""

import re
from collections import Counter, defaultdict

import polars as pl
from rapidfuzz.distance import Levenshtein

from mtp_models.dicts.score_result import Confusion, ErrorChanges

_AROUND_A_WORD = re.compile(r"^[\"“„«¿¡]+|[\"”».,;:!?…。，、！？]+$")

_MOST_LISTED = 20
_SIDES = ("reference", "hypothesis")
_IS_WRONG = pl.col("operation") != "correct"


class Spellings:
    """Counts of what was said and what was heard. Each is shown in its commonest spelling."""

    def __init__(self) -> None:
        self._spellings: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, said: str, heard: str, count: int = 1) -> None:
        """Either text may be empty."""
        bare = _AROUND_A_WORD.sub("", said) or said, _AROUND_A_WORD.sub("", heard) or heard
        key = bare[0].casefold(), bare[1].casefold()
        if key[0] == key[1]:  # With no normaliser, the case or the punctuation is the error.
            key = bare = said, heard
        self._spellings[key][bare] += count

    def update(self, other: "Spellings") -> None:
        for key, spellings in other._spellings.items():
            self._spellings[key].update(spellings)

    def commonest(self, most: int) -> list[Confusion]:
        rows: list[Confusion] = []
        for spellings in sorted(self._spellings.values(), key=Counter.total, reverse=True)[:most]:
            (((said, heard), _),) = spellings.most_common(1)
            rows.append({"reference": said or None, "hypothesis": heard or None, "count": spellings.total()})
        return rows


def written_errors(frame: pl.DataFrame, separator: str) -> Spellings:
    """Of one recording. The tokens of one written word, such as `don't`, make one error."""
    spellings = Spellings()
    words = _with_written_pairs(frame, separator).filter(_IS_WRONG).unique("word", keep="first", maintain_order=True)
    for said, heard in words.select("said", "heard").iter_rows():
        spellings.add(said, heard)
    return spellings


def _with_written_pairs(frame: pl.DataFrame, separator: str) -> pl.DataFrame:
    """Adds `word`, which rows share if they share a written word, and what was `said` and `heard` in those rows."""
    positions = {side: pl.col(f"{side}_position") for side in _SIDES}
    goes_on = [(at.forward_fill().shift(1) == at.backward_fill()).fill_null(False) for at in positions.values()]
    frame = frame.with_columns(word=(~pl.any_horizontal(goes_on)).cum_sum())
    said, heard = (
        pl.when(at.is_first_distinct()).then(pl.col(side)).alias(name)
        for name, (side, at) in zip(("said", "heard"), positions.items(), strict=True)
    )
    texts = frame.select("word", said, heard).group_by("word").agg(pl.col("said", "heard").drop_nulls())
    texts = texts.with_columns(pl.col("said", "heard").list.join(separator))
    return frame.join(texts, on="word", how="left", maintain_order="left")


def error_changes(first: pl.DataFrame, second: pl.DataFrame, first_name: str) -> ErrorChanges:
    """The reference's words that only one of two systems has right."""
    fixed, broken = Spellings(), Spellings()
    counts = dict.fromkeys(("fixed", "broken", "both"), 0)
    earlier = first.partition_by("recording", as_dict=True)
    for recording, frame in second.partition_by("recording", as_dict=True).items():
        # A recording with no word on either side has no rows.
        frames = earlier.get(recording, frame.clear()), frame
        before, after = _shared_words(*(_with_written_pairs(side, " ") for side in frames))
        was_wrong, is_wrong = before["operation"] != "correct", after["operation"] != "correct"
        counts["both"] += int((was_wrong & is_wrong).sum())
        for name, spellings, rows in (
            ("fixed", fixed, before.filter(was_wrong & ~is_wrong)),
            ("broken", broken, after.filter(is_wrong & ~was_wrong)),
        ):
            counts[name] += rows.height
            for said, heard in rows.unique("word", keep="first", maintain_order=True).select("said", "heard").rows():
                spellings.add(said, heard)
    return {
        "system": first_name,
        "fixed": counts["fixed"],
        "broken": counts["broken"],
        "wrong_in_both": counts["both"],
        "more_insertions": _insertions(second) - _insertions(first),
        "most_fixed": fixed.commonest(_MOST_LISTED),
        "most_broken": broken.commonest(_MOST_LISTED),
    }


def _insertions(frame: pl.DataFrame) -> int:
    return int((frame["operation"] == "insertion").sum())


def _shared_words(first: pl.DataFrame, second: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of the same reference words. Where the reference has alternatives, two systems may have taken others."""
    first, second = (frame.filter(pl.col("operation") != "insertion") for frame in (first, second))
    if first["reference_normalized"].equals(second["reference_normalized"]):
        return first, second
    words = (frame["reference_normalized"].to_list() for frame in (first, second))
    blocks = Levenshtein.editops(*words).as_matching_blocks()
    return (
        first[[block.a + offset for block in blocks for offset in range(block.size)], :],
        second[[block.b + offset for block in blocks for offset in range(block.size)], :],
    )
