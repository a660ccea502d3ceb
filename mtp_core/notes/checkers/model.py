"""The checker that asks a local Hugging Face model."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.progress import Progress
from mtp_core.base.wording import quote
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.evidence import Passage
from mtp_core.notes.terms import sentences

DEFAULT_MODEL = "google/flan-t5-base"

_MOST_WORDS = 550
_MOST_WORDS_FOR_A_CLASSIFIER = 250
_TOKENS_IN_A_BATCH = 2_000
_MOST_TOKENS = 2_048


class _LoadedModel(NamedTuple):
    tokenizer: Any
    model: Any
    entailment: int | None
    """The index of a classifier's label `entailment`. None for a text-to-text model."""


class _Hypothesis(NamedTuple):
    """One sentence of a claim, and the passages that it is checked against."""

    sentence: str
    passages: list[Passage]

    @property
    def pair(self) -> tuple[str, str]:
        return "\n".join(map(str, self.passages)), self.sentence


@dataclass(frozen=True)
class ModelChecker:
    """A text-to-text model is asked yes or no. A classifier must have the label `entailment`."""

    model: str = DEFAULT_MODEL
    threshold: float = 0.5
    may_download: bool = True

    @property
    def name(self) -> str:
        return f"model:{self.model}"

    def load(self) -> None:
        """Raises a UsageError if the model cannot be used on this machine."""
        _ = self._loaded

    def check(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Check]:
        if not claims:
            return []
        by_claim = [self._hypotheses(claim) for claim in claims]
        pairs = dict.fromkeys(hypothesis.pair for hypotheses in by_claim for hypothesis in hypotheses)
        chances = self._chances(list(pairs), progress)
        return [_weakest_sentence(hypotheses, chances) for hypotheses in by_claim]

    def _hypotheses(self, claim: Claim) -> list[_Hypothesis]:
        most_words = _MOST_WORDS if self._loaded.entailment is None else _MOST_WORDS_FOR_A_CLASSIFIER
        return [
            _Hypothesis(sentence, claim.evidence.excerpt(sentence, claim.cited, most_words))
            for sentence in sentences(claim.text)
        ]

    def _chances(self, pairs: list[tuple[str, str]], progress: Progress | None) -> dict[tuple[str, str], float]:
        """For each source and claim, the probability that the claim follows. NaN if the model cannot read them."""
        limit = _MOST_TOKENS
        if self._loaded.entailment is not None:
            limit = min(self._loaded.tokenizer.model_max_length, limit)
        encoded = {pair: self._encode(*pair) for pair in pairs}
        lengths = {pair: len(encoded[pair]["input_ids"]) for pair in pairs}
        chances = dict.fromkeys(pairs, math.nan)
        # Nothing is cut, and a claim that is mostly unknown tokens would be scored blind.
        queue = [pair for pair in pairs if lengths[pair] <= limit and self._can_read(pair[1])]
        queue.sort(key=lambda pair: -lengths[pair])
        done = 0
        while done < len(queue):
            batch_size = max(_TOKENS_IN_A_BATCH // lengths[queue[done]], 1)
            batch = queue[done : done + batch_size]
            chances.update(zip(batch, self._infer([encoded[pair] for pair in batch]), strict=True))
            done += len(batch)
            if progress:
                progress(done, len(queue))
        return chances

    def _infer(self, batch: list[Any]) -> list[float]:
        import torch

        tokenizer, model, entailment = self._loaded
        inputs = tokenizer.pad(batch, return_tensors="pt").to(model.device)
        with torch.inference_mode():
            if entailment is None:
                start = torch.full((len(batch), 1), model.config.decoder_start_token_id, device=model.device)
                yes_and_no = [tokenizer(word, add_special_tokens=False).input_ids[0] for word in ("Yes", "No")]
                logits = model(**inputs, decoder_input_ids=start, use_cache=False).logits
                chances = logits[:, 0, yes_and_no].softmax(-1)[:, 0]
            else:
                chances = model(**inputs).logits.softmax(-1)[:, entailment]
        return list(chances.tolist())

    def _encode(self, source: str, claim: str) -> Any:
        texts = [source, claim]
        if self._loaded.entailment is None:
            texts = [f'{source}\n\nBased on the paragraph above can we conclude that "{claim}"? Yes or No?']
        return self._loaded.tokenizer(*texts, verbose=False, split_special_tokens=True)

    def _can_read(self, claim: str) -> bool:
        tokenizer = self._loaded.tokenizer
        ids = tokenizer(claim, add_special_tokens=False, verbose=False).input_ids
        return bool(4 * ids.count(tokenizer.unk_token_id) < len(ids))

    @cached_property
    def _loaded(self) -> _LoadedModel:
        for module in "torch", "transformers":
            require_extra("model", module, "the `model` checker")
        import transformers

        # Loading warns of matters that only the model's authors can mend.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            return _load(self.model, local_files_only=not self.may_download)
        except (OSError, ValueError) as error:
            why = str(error).partition("\n")[0]
            if isinstance(error, OSError) and not self.may_download:
                why = "it is not on this machine; run `mtp notes --checker model` once"
            raise UsageError(f"cannot use the model {quote(self.model)}: {why}") from None
        finally:
            transformers.logging.set_verbosity(verbosity)


def _load(name: str, *, local_files_only: bool) -> _LoadedModel:
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(name, local_files_only=local_files_only)
    entailment = next((int(n) for n, label in config.id2label.items() if label.lower() == "entailment"), None)
    model_class: Any = transformers.AutoModelForSequenceClassification
    if entailment is None:
        if not config.is_encoder_decoder:
            raise ValueError("it is neither a text-to-text model nor a classifier with the label `entailment`")
        model_class = transformers.AutoModelForSeq2SeqLM
    model = model_class.from_pretrained(name, local_files_only=local_files_only, dtype=torch.float32)
    model = model.to("cuda" if torch.cuda.is_available() else "cpu")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, local_files_only=local_files_only)
    return _LoadedModel(tokenizer, model.eval(), entailment)


def _weakest_sentence(hypotheses: list[_Hypothesis], chances: dict[tuple[str, str], float]) -> Check:
    """A claim scores as its least supported sentence."""
    scores = [chances[hypothesis.pair] for hypothesis in hypotheses]
    if not scores or any(map(math.isnan, scores)):
        reason = "the model cannot read this: it is empty, too long, or in a script that it lacks"
        return Check(score=None, reason=reason)
    lowest = min(scores)
    sentence, passages = hypotheses[scores.index(lowest)]
    subject = "this"
    if len(hypotheses) > 1:
        subject = quote(sentence)
    reason = f"the model gives a chance of {100 * lowest:.0f} % that the transcript supports {subject}"
    return Check(score=round(lowest, 6), reason=reason, evidence=[passage.id for passage in passages])
