"""Reading people's labels from JSON Lines."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import listing, quote
from mtp_core.transcripts.text_files import read_json_lines
from mtp_core.transcripts.times import Damage

_LABELS = ("faithful", "label", "labels", "ratings", "rating", "human_score", "score", "errors.hallucination")
_YES_AND_NO = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True, kw_only=True)
class Labelled:
    id: str
    source: str
    text: str
    ratings: list[float]
    """One for each rater. Yes is 1, and no is 0."""
    reference: str | None


def read_labels(path: PathLike, label: str | None, encoding: str | None) -> list[Labelled]:
    seen: set[str] = set()

    def read(line: int, row: JsonObject) -> list[Labelled]:
        found = list(_labelled(row, str(row.get("id", row.get("meeting", line))), label))
        for labelled in found:
            if labelled.id in seen:
                raise Damage(f"the id {quote(labelled.id)} is used above")
            seen.add(labelled.id)
        return found

    return list(chain.from_iterable(read_json_lines(path, "labels", read, encoding)))


def _labelled(row: JsonObject, id_: str, label: str | None) -> Iterator[Labelled]:
    if isinstance(summaries := row.get("summaries"), list) and all(isinstance(summary, dict) for summary in summaries):
        shared = {key: row.get(key) for key in ("source", "transcript", "reference")}
        for index, summary in enumerate(summaries):
            yield from _labelled(shared | summary, f"{id_}/{summary.get('system', index)}", label)
        return
    source, text = _text(row, "source", "transcript"), _text(row, "claim", "text", "summary")
    reference = row.get("reference")
    if not isinstance(reference, str):
        reference = None
    yield Labelled(id=id_, source=source, text=text, ratings=_ratings(row, label), reference=reference)


def _ratings(row: JsonObject, label: str | None) -> list[float]:
    candidates = [label] if label else list(_LABELS)
    present = [name for name in candidates if _at(row, name) is not None]
    if not present:
        raise Damage(f"the label {listing(candidates[:4], 'or')} is missing; {option('label')} names another")
    name = present[0]
    values = _at(row, name)
    if not isinstance(values, list):
        values = [values]
    ratings = [_rating(value) for value in values if value is not None]
    if not ratings:
        raise Damage(f"{quote(name)} holds no rating")
    if name.startswith("errors."):
        # Here, yes means that the text is at fault.
        return [1 - rating for rating in ratings]
    return ratings


def _text(row: JsonObject, *keys: str) -> str:
    value = next((row[key] for key in keys if row.get(key) is not None), None)
    if not isinstance(value, str) or not value.strip():
        raise Damage(f"{listing(keys, 'or')} must hold text")
    return value


def _at(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _rating(value: Any) -> float:
    if isinstance(value, str):
        value = _YES_AND_NO.get(value.strip().lower(), value)
    if not isinstance(value, int | float) or not -math.inf < value < 1e9:
        raise Damage(f"a label is true, false or a number, not {quote(value)}")
    return float(value)
