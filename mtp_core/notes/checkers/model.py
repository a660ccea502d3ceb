"""The checker that asks a local Hugging Face model."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.progress import Progress
from mtp_core.base.wording import quote
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.terms import sentences

DEFAULT_MODEL = "google/flan-t5-base"

_MOST_WORDS = 550
_MOST_WORDS_FOR_A_CLASSIFIER = 250
_TOKENS_IN_A_BATCH = 2_000
_MOST_TOKENS = 2_048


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
        most_words = _MOST_WORDS_FOR_A_CLASSIFIER if self._loaded[2] is not None else _MOST_WORDS
        parts = [
            [
                (sentence, claim.evidence.excerpt(sentence, claim.cited, most_words))
                for sentence in sentences(claim.text)
            ]
            for claim in claims
        ]
        asked = [[("\n".join(map(str, passages)), sentence) for sentence, passages in own] for own in parts]
        chances = self._chances(list(dict.fromkeys(pair for own in asked for pair in own)), progress)
        checks = []
        for own, pairs in zip(parts, asked, strict=True):
            scores = [chances[pair] for pair in pairs]
            if not scores or any(map(math.isnan, scores)):
                checks.append(
                    Check(
                        score=None,
                        reason="the model cannot read this: it is empty, too long, or in a script that it lacks",
                    )
                )
                continue
            sentence, passages = own[scores.index(min(scores))]
            about = f" to {quote(sentence)}" if len(own) > 1 else ""
            reason = f"the model gives {min(scores):.2f}{about}"
            checks.append(
                Check(score=round(min(scores), 6), reason=reason, evidence=[passage.id for passage in passages])
            )
        return checks

    def _chances(self, pairs: list[tuple[str, str]], progress: Progress | None) -> dict[tuple[str, str], float]:
        import torch

        tokenizer, model, entailment = self._loaded
        limit = _MOST_TOKENS if entailment is None else min(tokenizer.model_max_length, _MOST_TOKENS)
        encoded = {pair: self._encode(*pair) for pair in pairs}
        chances = dict.fromkeys(pairs, math.nan)
        # Nothing is cut, and a claim that is mostly unknown tokens would be scored blind.
        queue = [pair for pair in pairs if len(encoded[pair]["input_ids"]) <= limit and self._can_read(pair[1])]
        queue.sort(key=lambda pair: -len(encoded[pair]["input_ids"]))
        done = 0
        while done < len(queue):
            batch = queue[done : done + max(_TOKENS_IN_A_BATCH // len(encoded[queue[done]]["input_ids"]), 1)]
            inputs = tokenizer.pad([encoded[pair] for pair in batch], return_tensors="pt").to(model.device)
            with torch.inference_mode():
                if entailment is None:
                    start = torch.full((len(batch), 1), model.config.decoder_start_token_id, device=model.device)
                    answers = [tokenizer(word, add_special_tokens=False).input_ids[0] for word in ("Yes", "No")]
                    found = (
                        model(**inputs, decoder_input_ids=start, use_cache=False)
                        .logits[:, 0, answers]
                        .softmax(-1)[:, 0]
                    )
                else:
                    found = model(**inputs).logits.softmax(-1)[:, entailment]
            chances.update(zip(batch, found.tolist(), strict=True))
            done += len(batch)
            if progress:
                progress(done, len(queue))
        return chances

    def _encode(self, source: str, claim: str) -> Any:
        tokenizer, _, entailment = self._loaded
        question = f'{source}\n\nBased on the paragraph above can we conclude that "{claim}"? Yes or No?'
        return tokenizer(
            *([question] if entailment is None else [source, claim]), verbose=False, split_special_tokens=True
        )

    def _can_read(self, claim: str) -> bool:
        tokenizer = self._loaded[0]
        ids = tokenizer(claim, add_special_tokens=False, verbose=False).input_ids
        return bool(4 * ids.count(tokenizer.unk_token_id) < len(ids))

    @cached_property
    def _loaded(self) -> tuple[Any, Any, int | None]:
        for module in "torch", "transformers":
            require_extra("model", module, "the `model` checker")
        import torch
        import transformers

        # Loading warns of matters that only the model's authors can mend.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(self.model, local_files_only=not self.may_download)
            entailment = next((int(n) for n, label in config.id2label.items() if label.lower() == "entailment"), None)
            if entailment is None and not config.is_encoder_decoder:
                raise ValueError("it is neither a text-to-text model nor a classifier with the label `entailment`")
            kind = (
                transformers.AutoModelForSeq2SeqLM
                if entailment is None
                else transformers.AutoModelForSequenceClassification
            )
            model = kind.from_pretrained(self.model, local_files_only=not self.may_download, dtype=torch.float32).to(
                "cuda" if torch.cuda.is_available() else "cpu"
            )
            return (
                transformers.AutoTokenizer.from_pretrained(self.model, local_files_only=not self.may_download),
                model.eval(),
                entailment,
            )
        except (OSError, ValueError) as error:
            is_absent = isinstance(error, OSError) and not self.may_download
            why = "it is not on this machine; run `mtp notes --checker model` once" if is_absent else str(error)
            raise UsageError(f"cannot use the model {quote(self.model)}: {why.partition(chr(10))[0]}") from None
        finally:
            transformers.logging.set_verbosity(verbosity)
