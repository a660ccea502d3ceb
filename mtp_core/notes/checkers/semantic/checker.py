"""The checker that reads for meaning with small local models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from mtp_core.base.extras import require_extra
from mtp_core.base.progress import Progress
from mtp_core.base.wording import quote
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.checkers.semantic.claims import SentenceChecker
from mtp_core.notes.checkers.semantic.entailment import Entailment, LanguageModel
from mtp_core.notes.checkers.semantic.matching import RowMatcher
from mtp_core.notes.checkers.semantic.models import CTranslate2Model, Embedder
from mtp_core.notes.checkers.semantic.pytorch import PyTorchModel
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.matching import Matching, RowsToMatch
from mtp_core.notes.terms import sentences


class BackEnd(NamedTuple):
    load: Callable[..., LanguageModel]
    default_models: tuple[str, ...]
    modules: tuple[str, ...]


_OF_THE_EMBEDDER = ("huggingface_hub", "onnxruntime", "tokenizers")
BACK_ENDS = {
    "semantic": BackEnd(
        CTranslate2Model,
        ("google/flan-t5-base", "google/flan-t5-large"),
        ("ctranslate2", "safetensors", *_OF_THE_EMBEDDER),
    ),
    "model": BackEnd(PyTorchModel, ("google/flan-t5-base",), ("torch", "transformers", *_OF_THE_EMBEDDER)),
}
"""By the name of the checker, which is that of its extra too."""


@dataclass(frozen=True)
class SemanticChecker:
    back_end: str
    models: tuple[str, ...]
    threshold: float = 0.5
    may_download: bool = True

    @property
    def name(self) -> str:
        if self.back_end == "semantic" and self.models == BACK_ENDS["semantic"].default_models:
            return "semantic"
        return f"{self.back_end}:{','.join(self.models)}"

    def load(self) -> None:
        """Raises a UsageError if the models cannot be used on this machine."""
        _ = self._loaded

    def check(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Check]:
        meetings: dict[IndexedTranscript, SentenceChecker] = {}
        checks = []
        for claim in claims:
            if claim.evidence not in meetings:
                meetings[claim.evidence] = SentenceChecker(_with_one_label_each(claim.evidence), *self._loaded)
            checks.append(_weakest_sentence(claim, meetings[claim.evidence]))
            if progress:
                progress(len(checks), len(claims))
        return checks

    def match_rows(self, meetings: Sequence[RowsToMatch]) -> list[Matching]:
        return [RowMatcher(*self._loaded).match(rows) for rows in meetings]

    @cached_property
    def _loaded(self) -> tuple[Entailment, Embedder]:
        back_end = BACK_ENDS[self.back_end]
        for module in back_end.modules:
            require_extra(self.back_end, module, f"the `{self.back_end}` checker")
        embedder = Embedder(may_download=self.may_download)
        return Entailment([back_end.load(name, may_download=self.may_download) for name in self.models]), embedder


def _with_one_label_each(transcript: IndexedTranscript) -> IndexedTranscript:
    """`Mina Park (Sales)` is `Mina Park`, if both speak. A name that two labels share would name neither."""
    labels = transcript.reader.speakers
    bare = {label: label.partition(" (")[0] for label in labels}
    passages = []
    for passage in transcript.passages:
        if passage.speaker and bare[passage.speaker] in labels:
            passage = passage._replace(speaker=bare[passage.speaker])
        passages.append(passage)
    return IndexedTranscript(passages)


def _weakest_sentence(claim: Claim, checker: SentenceChecker) -> Check:
    checks = {sentence: checker.check(sentence, claim.cited, claim.subject) for sentence in sentences(claim.text)}
    if not checks:
        return Check(score=None, reason="it is empty")
    scores = [check.score for check in checks.values() if check.score is not None]
    if len(scores) < len(checks):
        return next(check for check in checks.values() if check.score is None)

    def gravity(sentence: str) -> tuple[bool, bool, float]:
        check = checks[sentence]
        return (
            check.is_contradicted,
            check.is_doubtful and min(scores) >= SemanticChecker.threshold,
            -(check.score or 0),
        )

    worst = max(checks, key=gravity)
    check = replace(checks[worst], score=min(scores))
    if len(checks) > 1:
        return replace(check, reason=f"for {quote(worst)}, {check.reason}")
    return check
