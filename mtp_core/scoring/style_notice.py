"""The warning that a `basic` WER counts many differences of style."""

from collections.abc import Iterator, Sequence

from mtp_core.base.notices import Notice
from mtp_core.metrics.style import sample_style
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.settings import ScoreSettings

_LEAST_SHARE = 0.2
"""Of the errors."""
_LEAST_RATE = 0.01
_FEWEST_ERRORS = 5


def style_notices(pairs: Sequence[Pair], metric_ids: Sequence[str], settings: ScoreSettings) -> Iterator[Notice]:
    if "wer" not in metric_ids or settings.normalize != "basic" or settings.unit != "word":
        return
    sample = sample_style([(pair.reference.speech.texts, pair.hypothesis.speech.texts) for pair in pairs])
    if sample is None or not sample.english.total:
        return
    basic, english = sample
    forgiven = basic.errors - english.errors
    if forgiven < max(_FEWEST_ERRORS, _LEAST_SHARE * basic.errors, _LEAST_RATE * basic.total):
        return
    message = (
        f"about {round(20 * forgiven / basic.errors) * 5} % of the word errors in a sample of {basic.total:,.0f} words "
        "are differences of style, such as numbers, contractions and fillers; `--normalize english` forgives them"
    )
    yield Notice(rule="style-errors", message=message)
