"""Getting models, and the two that need no PyTorch: the back end of `semantic`, and the embedder."""

import os
from collections.abc import Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mtp_core.base.errors import UsageError
from mtp_core.base.files import cache_folder, file_digest
from mtp_core.base.made_once import made_once
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.metrics.assignment import Array
from mtp_core.notes.checkers.semantic.answers import remembered
from mtp_core.notes.checkers.semantic.entailment import MOST_TOKENS, Question
from mtp_core.notes.terms import is_latin

_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
# Proofs are recomputed years later, so a new upload must not change their numbers.
_REVISIONS = {
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    _EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9",
}
_WEIGHTS = "model.safetensors"
_MOST_TOKENS_TO_EMBED = 256


class CTranslate2Model:
    """A Flan-T5 model, by its name on Hugging Face or its folder."""

    def __init__(self, name: str, *, may_download: bool) -> None:
        from tokenizers import Tokenizer

        self._folder = _converted(name, may_download=may_download)
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._identity = f"{self._folder.name} {version('ctranslate2')}"

    def can_read(self, text: str) -> bool:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        unknown = self._tokenizer.token_to_id("<unk>")
        return is_latin(text) and 4 * sum(id_ == unknown for id_ in ids) < len(ids) <= MOST_TOKENS

    def logits(self, question: Question) -> list[float]:
        """Of each answer's first token, as the first of the reply."""
        key = "\n".join([self._identity, *question.answers, question.prompt])
        return remembered(key, partial(self._infer, question.prompt, question.answers))

    def _infer(self, prompt: str, answers: Sequence[str]) -> list[float]:
        # One prompt at a time: in a batch, an answer would depend a little on the other prompts.
        tokens = [self._tokenizer.id_to_token(id_) for id_ in self._tokenizer.encode(prompt).ids]
        (result,) = self._translator.translate_batch(
            [tokens], beam_size=1, max_input_length=0, max_decoding_length=1, return_logits_vocab=True
        )
        logits = np.array(result.logits[0][0]).ravel()
        return [float(logits[self._tokenizer.encode(answer).ids[0]]) for answer in answers]

    @cached_property
    def _translator(self) -> Any:
        import ctranslate2

        try:
            return ctranslate2.Translator(str(self._folder), device="cpu", compute_type="int8")
        except RuntimeError as error:
            raise UsageError(f"cannot load the model in {self._folder}: {error}; delete that folder") from None


class Embedder:
    """Turns a text into a unit vector. Texts on one topic have a large dot product."""

    def __init__(self, *, may_download: bool) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        folder = _fetched(_EMBEDDER, ["tokenizer.json", "onnx/model.onnx"], may_download=may_download)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS_TO_EMBED)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / "onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
        )
        self._vectors: dict[str, Array] = {}

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """Rounded, so that the last digits in which machines differ seldom change an order."""
        return [round(float(self._vector(text) @ self._vector(other)), 3) for other in others]

    def _vector(self, text: str) -> Array:
        if text not in self._vectors:
            ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = self._session.run(None, inputs)[0][0].mean(axis=0)
            self._vectors[text] = mean / np.linalg.norm(mean)
        return self._vectors[text]


def _converted(name: str, *, may_download: bool) -> Path:
    """The model in CTranslate2's format. It is converted once, into mtp's cache."""
    files = ["config.json", "tokenizer.json", _WEIGHTS]
    fetch = partial(_fetched, name, files, may_download=may_download)

    def fill(folder: Path) -> None:
        original = fetch()
        from mtp_core.notes.checkers.semantic.conversion import convert

        try:
            convert(original, folder)
        except (KeyError, ValueError) as error:
            raise UsageError(
                f"{quote(name)} is no Flan-T5 model ({error}); {option('checker', 'model')} takes others"
            ) from None

    key = _REVISIONS.get(name) or file_digest(fetch() / _WEIGHTS)
    return made_once(cache_folder() / "semantic" / key[:32], fill)


def _fetched(name: str, files: list[str], *, may_download: bool) -> Path:
    """The folder that has these files of a model. The network is used only if some are not on this machine."""
    from huggingface_hub import hf_hub_download

    if name not in _REVISIONS and os.path.isdir(name):
        if lacking := [file for file in files if not Path(name, file).is_file()]:
            raise UsageError(f"cannot use the model {quote(name)}: it has no {quote(lacking[0])}")
        return Path(name)
    why = "it is not on this machine; run `mtp notes --checker semantic` once"
    for is_local in dict.fromkeys([True, not may_download]):
        try:
            paths = [
                hf_hub_download(name, file, revision=_REVISIONS.get(name), local_files_only=is_local) for file in files
            ]
            return Path(paths[0]).parent
        except Exception as error:  # The hub's client raises the errors of several libraries.
            if not is_local:
                why = f"it cannot be downloaded ({type(error).__name__}); {option('checker', 'lexical')} needs none"
    raise UsageError(f"cannot use the model {quote(name)}: {why}")
