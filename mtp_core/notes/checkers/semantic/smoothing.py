"""SmoothQuant (Xiao et al., 2023) for T5's encoder.

A few channels of T5's activations are so large that 8 bits leave nothing for the others. Dividing such a channel, and
multiplying the weights that read it, changes no result before rounding and loses far less after it. To find the
channels, the encoder is run once on a sample.
"""

import numpy as np

from mtp_core.base.json_values import JsonObject
from mtp_core.metrics.assignment import Array

Weights = dict[str, Array]

SAMPLE = """Chair: Good morning, everyone. Shall we start? The first item is the budget, which is 4,000 euros over.
Mina Park: Well, I think we could move the launch to March 12, but I don't know whether the supplier agrees.
Omar: No, they won't. They said twenty five percent more, or nothing at all. So that's, you know, a problem.
Mina Park: Okay. Then I'll write to them by Friday, and maybe ask for a smaller screen and a plastic case.
Professor B: What about the recordings? We ran the model on half of the data and the error rate went down.
Chair: Thank you. The committee has heard that evidence before, and the Minister will reply in writing.
Omar: Yeah, right. Who is going to test it? It has to be easy to use, or people just don't buy it.

Based on the paragraph above can we conclude that "The team decided to delay the launch."? Yes or No?"""


def smooth_encoder(weights: Weights, config: JsonObject, sample: list[int]) -> None:
    """Rescale the weights in place."""

    def linear(inputs: Array, name: str) -> Array:
        return inputs @ weights[f"{name}.weight"].T

    def normed(inputs: Array, name: str) -> Array:
        size = np.sqrt(np.mean(inputs**2, axis=-1, keepdims=True) + config["layer_norm_epsilon"])
        scaled: Array = inputs / size * weights[f"{name}.weight"]
        return scaled

    hidden = weights["shared.weight"][sample]
    bias = _position_bias(weights, config, len(sample))
    for index in range(config["num_layers"]):
        first, second = (f"encoder.block.{index}.layer.{number}" for number in (0, 1))
        q, k, v, o = (f"{first}.SelfAttention.{letter}" for letter in "qkvo")
        gate, up, down = (f"{second}.DenseReluDense.{name}" for name in ("wi_0", "wi_1", "wo"))

        inputs = normed(hidden, f"{first}.layer_norm")
        attended = _attention([linear(inputs, name) for name in (q, k, v)], bias)
        hidden = hidden + linear(attended, o)
        _rescale(weights, attended, maker=v, readers=[o])
        _rescale(weights, inputs, maker=f"{first}.layer_norm", readers=[q, k, v])

        inputs = normed(hidden, f"{second}.layer_norm")
        gated = _gelu(linear(inputs, gate)) * linear(inputs, up)
        hidden = hidden + linear(gated, down)
        _rescale(weights, gated, maker=up, readers=[down])
        _rescale(weights, inputs, maker=f"{second}.layer_norm", readers=[gate, up])
    layers = range(config["num_decoder_layers"])
    readers = [f"decoder.block.{index}.layer.1.EncDecAttention.{letter}" for index in layers for letter in "kv"]
    _rescale(weights, normed(hidden, "encoder.final_layer_norm"), maker="encoder.final_layer_norm", readers=readers)


def _rescale(weights: Weights, activations: Array, *, maker: str, readers: list[str]) -> None:
    largest = np.abs(activations).max(axis=0)
    # A channel that the sample leaves quiet may be loud in another text, so none is amplified.
    excess = np.maximum(largest / np.median(largest), 1)
    # Powers of two are exact, and hide the last digits in which machines differ.
    scales = np.exp2(np.round(np.log2(excess) / 2)).astype(np.float32)
    weights[f"{maker}.weight"] = (weights[f"{maker}.weight"].T / scales).T
    for name in readers:
        weights[f"{name}.weight"] = weights[f"{name}.weight"] * scales


def _attention(projections: list[Array], bias: Array) -> Array:
    heads, length, _ = bias.shape
    queries, keys, values = (part.reshape(length, heads, -1).swapaxes(0, 1) for part in projections)
    scores = queries @ keys.swapaxes(1, 2) + bias
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    attended: Array = shares / shares.sum(axis=-1, keepdims=True) @ values
    return attended.swapaxes(0, 1).reshape(length, -1)


def _gelu(inputs: Array) -> Array:
    outputs: Array = inputs / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (inputs + 0.044715 * inputs * inputs * inputs)))
    return outputs


def _position_bias(weights: Weights, config: JsonObject, length: int) -> Array:
    """Near distances have a bucket each, and far ones share buckets on a logarithmic scale."""
    table = weights["encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    each_way, exact = len(table) // 2, len(table) // 4
    offsets = np.arange(length)[None, :] - np.arange(length)[:, None]
    distances = np.abs(offsets)
    reach = np.log(config.get("relative_attention_max_distance", 128) / exact)
    far = exact + (np.log(np.maximum(distances, exact) / exact) / reach * exact).astype(int)
    buckets = np.where(distances < exact, distances, np.minimum(far, each_way - 1)) + each_way * (offsets > 0)
    bias: Array = table[buckets].transpose(2, 0, 1)
    return bias
