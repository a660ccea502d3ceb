"""Whisper's published weights in CTranslate2's format.

CTranslate2's own converter needs PyTorch and Transformers, which are gigabytes. This follows its `WhisperLoader`.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from mtp_core.metrics.assignment import Array

_SECONDS_A_TIMESTAMP = 0.02

_Weights = dict[str, Array]


def convert(original: Path, target: Path) -> None:
    config = json.loads((original / "config.json").read_bytes())
    generation = json.loads((original / "generation_config.json").read_bytes())
    weights = {name: array.astype(np.float32) for name, array in load_file(original / "model.safetensors").items()}

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _set_affine(spec.encoder.conv1, weights, "model.encoder.conv1")
    _set_affine(spec.encoder.conv2, weights, "model.encoder.conv2")
    _set_stack(spec.encoder, weights, "model.encoder")
    _set_stack(spec.decoder, weights, "model.decoder")
    for index, layer in enumerate(spec.decoder.layer):
        name = f"model.decoder.layers.{index}.encoder_attn"
        _set_attention(layer.attention, weights, name, groups=["q", "kv", "o"])
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.register_vocabulary(_vocabulary(original, config["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in "tokenizer.json", "preprocessor_config.json":
        shutil.copyfile(original / name, target / name)


def _set_stack(stack: Any, weights: _Weights, name: str) -> None:
    """What the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
    _set_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        prefix = f"{name}.layers.{index}"
        _set_attention(layer.self_attention, weights, f"{prefix}.self_attn", groups=["qkv", "o"])
        _set_affine(layer.ffn.linear_0, weights, f"{prefix}.fc1")
        _set_affine(layer.ffn.linear_1, weights, f"{prefix}.fc2")
        _set_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")


def _set_attention(attention: Any, weights: _Weights, name: str, groups: list[str]) -> None:
    """CTranslate2 joins each group of projections into one matrix."""
    projections = {"q": "q_proj", "k": "k_proj", "v": "v_proj", "o": "out_proj"}
    no_bias = np.zeros_like(weights[f"{name}.q_proj.bias"])  # Whisper's keys have none.
    for linear, group in zip(attention.linear, groups, strict=True):
        parts = [f"{name}.{projections[letter]}" for letter in group]
        linear.weight = np.concatenate([weights[f"{part}.weight"] for part in parts])
        linear.bias = np.concatenate([weights.get(f"{part}.bias", no_bias) for part in parts])
    _set_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _set_affine(layer: Any, weights: _Weights, name: str) -> None:
    layer.weight = weights[f"{name}.weight"]
    layer.bias = weights[f"{name}.bias"]


def _set_norm(layer: Any, weights: _Weights, name: str) -> None:
    layer.gamma = weights[f"{name}.weight"]
    layer.beta = weights[f"{name}.bias"]


def _vocabulary(original: Path, size: int) -> list[str]:
    ids = Tokenizer.from_file(str(original / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    # Some tokenizers leave out the timestamps, which are the last tokens.
    return tokens + [f"<|{index * _SECONDS_A_TIMESTAMP:.2f}|>" for index in range(size - len(tokens))]
