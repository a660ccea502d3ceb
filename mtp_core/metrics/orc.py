"""ORC-WER and tcORC-WER: each whole reference segment goes to the hypothesis stream that suits it best."""

import numpy as np

from mtp_core.metrics.counts import Counts
from mtp_core.metrics.orc_exact import ExactSearch
from mtp_core.metrics.orc_greedy import by_alignment, by_speakers, improved
from mtp_core.metrics.orc_problem import OrcProblem
from mtp_core.metrics.timed_words import timed_stream_gains
from mtp_core.metrics.tokens import Tokens
from mtp_core.metrics.words import stream_gains


def orc_errors(reference: Tokens, hypothesis: Tokens, collar: int | None) -> Counts:
    """With a collar, tcORC-WER. Where the exact search is too large, the result is marked as an upper bound."""
    gain, is_exact = _gain(reference, hypothesis, collar)
    return Counts(errors=len(reference) + len(hypothesis) - gain, total=len(reference), is_upper_bound=not is_exact)


def _gain(reference: Tokens, hypothesis: Tokens, collar: int | None) -> tuple[int, bool]:
    """The best gain that was found (see `words`), and whether it is known to be the best possible."""
    if len(reference) == 0 or len(hypothesis) == 0:
        return 0, True
    problem = OrcProblem(reference, hypothesis, collar)
    if len(problem.streams) == 1:
        return problem.gain_of(np.zeros(len(problem.edges) - 1, np.int64)), True
    if (search := ExactSearch(problem)).is_affordable():
        return search.gain(), True
    if collar is None:
        gains = stream_gains(reference, hypothesis)
    else:
        gains = timed_stream_gains(reference, hypothesis, collar)
    choice = max(by_speakers(problem, gains), by_alignment(problem), key=problem.gain_of)
    ceiling = _gain_in_any_order(reference, hypothesis)
    gain = problem.gain_of(choice)
    if gain < ceiling:
        gain = problem.gain_of(improved(problem, choice))
    return gain, gain == ceiling


def _gain_in_any_order(reference: Tokens, hypothesis: Tokens) -> int:
    """An upper bound on the gain: what it would be if tokens could be paired in any order."""
    size = int(max(reference.ids.max(), hypothesis.ids.max())) + 1
    matches = np.minimum(*(np.bincount(side.ids, minlength=size) for side in (reference, hypothesis))).sum()
    return int(matches) + min(len(reference), len(hypothesis))
