"""Telling a review from other files, and which of its answers count."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, read_limited
from mtp_core.base.findings import Finding
from mtp_core.base.wording import counted, printable, quote
from mtp_core.metrics.survey import in_drawn_order
from mtp_core.validation.documents import DocumentSource

FEWEST_ANSWERS = 10
"""With fewer, the interval would itself be a guess."""

FROM_REVIEW = "from:review"
"""In the signature of a value that comes from people's answers."""

_KIND = re.compile(rb'"kind"\s*:\s*"mtp\.(\w+_review|notes_result|notes_comparison)\.v1"')


def kind_of_review(path: PathLike) -> str | None:
    """The contract of a file that is a review."""
    kind = kind_to_review(path)
    return kind if kind and kind.endswith("_review") else None


def kind_to_review(path: PathLike) -> str | None:
    """The contract of a review, or of a result of notes. A labelling tool may have put the `kind` anywhere."""
    if not (os.path.isfile(path) and os.fspath(path).lower().endswith(".json")):
        return None
    with open(path, "rb") as stream:
        found = _KIND.search((read_limited(stream) or b"").replace(b"\0", b""))
    return found[1].decode() if found else None


def read_review(source: DocumentSource, contract: str) -> Any:
    """Another kind of file is named as such, and not by all the members that it lacks."""
    from mtp_core.validation.validator import valid_value  # Gates import this module, and need no validator.

    value = valid_value(source, contract, "speech_review", "notes_review", "notes_result", "notes_comparison")
    if (kind := value["kind"].split(".")[1]) != contract:
        name = printable(os.fspath(source)) if isinstance(source, str | os.PathLike) else "this"
        raise UsageError(f"{name} is a `{kind}`, and a `{contract}` is needed here; `mtp review` draws one")
    return value


class Answered(NamedTuple):
    ids: list[str]
    findings: list[Finding]


def unbroken_run(ids: Sequence[str], answers: Mapping[str, object], seed: int, path: str | None) -> Answered:
    """The items in their drawn order, up to the first without an answer. A hard item cannot be skipped or deleted."""
    order = in_drawn_order(ids, seed)
    run = list(takewhile(lambda id_: answers.get(id_) is not None, order))
    if later := sum(answers.get(id_) is not None for id_ in order[len(run) :]):
        message = f"item {len(run) + 1}, {quote(order[len(run)])}, has no answer, which leaves out "
        message += f"{counted(later, 'later answer')}: only an unbroken run is a random sample"
        return Answered(run, [Finding(rule="skipped-item", path=path, message=message)])
    return Answered(run, [])
