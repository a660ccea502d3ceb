"""The back end of `model`: any text-to-text model or entailment classifier that Transformers loads."""

import sys
from functools import partial
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote
from mtp_core.notes.checkers.semantic.answers import remembered
from mtp_core.notes.checkers.semantic.entailment import MOST_TOKENS, NO, SILENT, YES, Question

_NEVER = -30.0
"""The logit of an answer that a classifier has no label for."""


class PyTorchModel:
    def __init__(self, name: str, *, may_download: bool) -> None:
        import transformers

        # Loading warns of matters that only the model's authors can mend.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            self._tokenizer, self._model, self._labels = _load(name, local_files_only=not may_download)
        except (OSError, ValueError) as error:
            why = str(error).partition("\n")[0]
            if isinstance(error, OSError) and not may_download:
                why = "it is not on this machine; run `mtp notes --checker model` once"
            raise UsageError(f"cannot use the model {quote(name)}: {why}") from None
        finally:
            transformers.logging.set_verbosity(verbosity)

    def can_read(self, text: str) -> bool:
        ids = self._tokenizer(text, add_special_tokens=False, verbose=False).input_ids
        return bool(4 * ids.count(self._tokenizer.unk_token_id) < len(ids) <= MOST_TOKENS)

    def logits(self, question: Question) -> list[float]:
        infer = partial(self._classify if "entailment" in self._labels else self._generate, question)
        # A folder has no revision, and its weights may change.
        if revision := getattr(self._model.config, "_commit_hash", None):
            return remembered(f"pytorch {revision}\n{question.prompt}", infer)
        return infer()

    def _generate(self, question: Question) -> list[float]:
        inputs = self._encode(question.prompt)
        start = inputs.input_ids.new_full((1, 1), self._model.config.decoder_start_token_id)
        logits = self._model(**inputs, decoder_input_ids=start, use_cache=False).logits[0, 0]
        firsts = [self._tokenizer(answer, add_special_tokens=False).input_ids[0] for answer in question.answers]
        return list(logits[firsts].tolist())

    def _classify(self, question: Question) -> list[float]:
        inputs = self._encode(question.source, question.claim, truncation="longest_first")
        logits = dict(zip(self._labels, self._model(**inputs).logits[0], strict=True))
        yes = logits.pop("entailment")
        no = logits.pop("contradiction", _NEVER) if SILENT in question.answers else None
        rest = yes.new_tensor(list(logits.values()) or [_NEVER]).logsumexp(0)
        by_answer = {YES: yes, SILENT: rest, NO: rest if no is None else no}
        return [float(by_answer[answer]) for answer in question.answers]

    def _encode(self, *texts: str, **options: str) -> Any:
        inputs = self._tokenizer(*texts, verbose=False, split_special_tokens=True, return_tensors="pt", **options)
        return inputs.to(self._model.device)


def _load(name: str, *, local_files_only: bool) -> tuple[Any, Any, list[str]]:
    """The tokenizer, the model, and its labels."""
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(name, local_files_only=local_files_only)
    labels = [label.lower() for _, label in sorted(config.id2label.items())]
    model_class: Any = transformers.AutoModelForSequenceClassification
    if "entailment" not in labels:
        if not config.is_encoder_decoder:
            raise ValueError("it is neither a text-to-text model nor a classifier with the label `entailment`")
        model_class = transformers.AutoModelForSeq2SeqLM
    model = model_class.from_pretrained(name, local_files_only=local_files_only, dtype=torch.float32)
    model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval().requires_grad_(False)
    return transformers.AutoTokenizer.from_pretrained(name, local_files_only=local_files_only), model, labels
