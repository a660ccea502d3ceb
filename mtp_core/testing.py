"""Assertions for a product's own test suite."""

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import counted, printable
from mtp_core.results.gates import sentence
from mtp_core.results.outcome import heading_of, read_outcome, worst_rows_of
from mtp_core.scoring.scores import Scores
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.results import ValidationResult

__all__ = ["assert_passes"]

_MOST_FAILURES = 20


def assert_passes(result: DocumentSource | ValidationResult, *, quote: bool = False) -> None:
    """Raise an AssertionError that names each failed gate, its value and the worst rows behind it.

    Args:
        result: Any result or report with gates: what the library returned, its path, or its output folder. An error
            in the result fails too, as it does the command.
        quote: Quote the worst rows of notes, and a judge's comments. By default they are only named.

    Raises:
        DataError: It is no result of mtp.
        UsageError: It is a document that has no gates.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    if _is_scores(result) or (isinstance(result, list | tuple) and any(map(_is_scores, result))):
        raise UsageError('scores have no gates; wrap them first, as in `mtp.compare(scores, at_most={"wer": 0.15})`')
    outcome = read_outcome(result, "tested", quote=quote)
    if outcome.passed:
        return
    failures = outcome.failures
    lines = [f"mtp {outcome.command} failed {len(failures)} of {counted(len(outcome.checks), 'gate')}"]
    for gate in failures[:_MOST_FAILURES]:
        lines.append(f"  {heading_of(gate)}: {sentence(gate)}")
        lines += [f"    {row}" for row in worst_rows_of(gate)]
    if len(failures) > _MOST_FAILURES:
        lines.append(f"  and {len(failures) - _MOST_FAILURES:,} more")
    raise AssertionError("\n".join(map(printable, lines)))


def _is_scores(value: object) -> bool:
    return isinstance(value, Scores)
