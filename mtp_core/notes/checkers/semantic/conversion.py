"""Flan-T5's published weights in CTranslate2's format, in 8 bits.

CTranslate2's own converter needs PyTorch and Transformers, which are gigabytes. This follows its `T5Loader`.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from mtp_core.notes.checkers.semantic.smoothing import SAMPLE, Weights, smooth_encoder


def convert(original: Path, target: Path) -> None:
    """Raises a KeyError or a ValueError for a model of another architecture."""
    config = json.loads((original / "config.json").read_bytes())
    if config["feed_forward_proj"] != "gated-gelu" or config["tie_word_embeddings"]:
        raise ValueError("its layers are not those of Flan-T5")
    tokenizer = Tokenizer.from_file(str(original / "tokenizer.json"))
    weights = load_file(original / "model.safetensors")
    weights = {name: array.astype(np.float32, copy=False) for name, array in weights.items()}
    smooth_encoder(weights, config, tokenizer.encode(SAMPLE).ids)

    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    farthest = config.get("relative_attention_max_distance", 128)
    _set_stack(spec.encoder, weights, "encoder", farthest)
    _set_stack(spec.decoder, weights, "decoder", farthest)
    spec.encoder.embeddings[0].weight = weights["shared.weight"]
    spec.decoder.embeddings.weight = weights["shared.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]

    tokens = [tokenizer.id_to_token(id_) or f"<unused_{id_}>" for id_ in range(config["vocab_size"])]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = tokens[config["decoder_start_token_id"]]
    spec.config.layer_norm_epsilon = config["layer_norm_epsilon"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(original / "tokenizer.json", target / "tokenizer.json")


def _set_stack(stack: Any, weights: Weights, name: str, farthest: int) -> None:
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{name}.final_layer_norm.weight"]
    # Every layer uses the position bias of the first.
    bias = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    for index, layer in enumerate(stack.layer):
        block = f"{name}.block.{index}.layer"
        _set_attention(layer.self_attention, weights, f"{block}.0", "SelfAttention", groups=["qkv", "o"])
        layer.self_attention.relative_attention_bias = bias
        layer.self_attention.relative_attention_max_distance = np.int32(farthest)
        last = f"{block}.1"
        if name == "decoder":
            _set_attention(layer.attention, weights, f"{block}.1", "EncDecAttention", groups=["q", "kv", "o"])
            last = f"{block}.2"
        layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
        layer.ffn.linear_0.weight = weights.pop(f"{last}.DenseReluDense.wi_0.weight")
        layer.ffn.linear_0_noact.weight = weights.pop(f"{last}.DenseReluDense.wi_1.weight")
        layer.ffn.linear_1.weight = weights.pop(f"{last}.DenseReluDense.wo.weight")


def _set_attention(attention: Any, weights: Weights, layer: str, kind: str, groups: list[str]) -> None:
    """CTranslate2 joins each group of projections into one matrix."""
    attention.queries_scale = 1.0
    attention.layer_norm.gamma = weights[f"{layer}.layer_norm.weight"]
    for linear, group in zip(attention.linear, groups, strict=True):
        linear.weight = np.concatenate([weights.pop(f"{layer}.{kind}.{letter}.weight") for letter in group])
