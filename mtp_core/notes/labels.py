"""Reading people's labels from JSON Lines."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing, quote
from mtp_core.transcripts.texts import read_json_lines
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


def read_labels(path: PathLike, label: str | None) -> list[Labelled]:
    seen: set[str] = set()

    def read(line: int, row: JsonObject) -> list[Labelled]:
        found = list(_labelled(row, str(row.get("id", row.get("meeting", line))), label))
        for own in found:
            if own.id in seen:
                raise Damage(f"the id {quote(own.id)} is used above")
            seen.add(own.id)
        return found

    return [own for found in read_json_lines(path, "labels", read) for own in found]


def _labelled(row: JsonObject, id_: str, label: str | None) -> Iterator[Labelled]:
    if isinstance(summaries := row.get("summaries"), list) and all(isinstance(own, dict) for own in summaries):
        shared = {key: row.get(key) for key in ("source", "transcript", "reference")}
        for index, summary in enumerate(summaries):
            yield from _labelled(shared | summary, f"{id_}/{summary.get('system', index)}", label)
        return
    source, text = _text(row, "source", "transcript"), _text(row, "claim", "text", "summary")
    name = label or next((name for name in _LABELS if _at(row, name) is not None), None)
    if name is None or (value := _at(row, name)) is None:
        raise Damage(
            f"the label {listing([label] if label else _LABELS[:4], 'or')} is missing; `--label` names another"
        )
    ratings = [_rating(own) for own in (value if isinstance(value, list) else [value]) if own is not None]
    if not ratings:
        raise Damage(f"{quote(name)} holds no rating")
    reference = row.get("reference")
    yield Labelled(
        id=id_,
        source=source,
        text=text,
        # Under `errors`, yes means that the text is at fault.
        ratings=[1 - rating for rating in ratings] if name.startswith("errors.") else ratings,
        reference=reference if isinstance(reference, str) else None,
    )


def _text(row: JsonObject, *keys: str) -> str:
    value = next((row[key] for key in keys if row.get(key) is not None), None)
    if not isinstance(value, str) or not value.strip():
        raise Damage(f"{listing(keys, 'or')} must hold text")
    return value


def _at(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _rating(value: Any) -> float:
    value = _YES_AND_NO.get(value.strip().lower(), value) if isinstance(value, str) else value
    if not isinstance(value, int | float) or not -math.inf < value < 1e9:
        raise Damage(f"a label is true, false or a number, not {quote(value)}")
    return float(value)
