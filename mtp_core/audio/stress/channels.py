"""What the way to the listener does: the telephone network, Opus, lost packets and clipping."""

import io
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mtp_core.audio.decoding import Samples
from mtp_core.audio.files import resampled, to_pcm16
from mtp_core.audio.stress.inputs import Details, Scene
from mtp_core.audio.stress.track import Track

if TYPE_CHECKING:
    from av import AudioCodecContext

_TELEPHONE_RATE = 8000
_TELEPHONE_BAND_HZ = (300, 3400)
_TELEPHONE_TAPS = 255
_OPUS_INPUT_RATES = (8000, 12000, 16000, 24000, 48000)
_OPUS_OUTPUT_RATE = 48000
_PACKETS_PER_SECOND = 50
_LOSS_KBPS = 24
_MEAN_BURST = 3


def telephone(scene: Scene) -> Details:
    from scipy.signal import firwin

    band = firwin(_TELEPHONE_TAPS, _TELEPHONE_BAND_HZ, pass_zero=False, fs=_TELEPHONE_RATE).astype(np.float32)
    narrow = Track(resampled(scene.track.blocks(), scene.sample_rate, _TELEPHONE_RATE))
    narrow = narrow.convolved(band, _TELEPHONE_TAPS // 2)
    # The filter can raise a peak above full scale, which the codec would clip.
    headroom = np.float32(max(1, narrow.peak))
    coded = (_through_g711(block / headroom) * headroom for block in narrow.blocks())
    scene.track = Track(resampled(coded, _TELEPHONE_RATE, scene.sample_rate), scene.track.length)
    return {"band_hz": list(_TELEPHONE_BAND_HZ), "codec": "G.711 mu-law"}


def opus(scene: Scene, kbps: float) -> Details:
    return _through_opus(scene, kbps, np.zeros(0, np.bool_))


def lose_packets(scene: Scene, percent: float) -> Details:
    packets = math.ceil(scene.track.length * _PACKETS_PER_SECOND / scene.sample_rate)
    is_lost = _bursts(packets, round(packets * percent / 100), scene.rng)
    return _through_opus(scene, _LOSS_KBPS, is_lost) | {
        "packets": packets,
        "lost_share": round(float(is_lost.mean()), 5),
        "bursts": int((np.diff(is_lost.astype(int), prepend=0) == 1).sum()),
        "gaps": "concealed",
    }


def clip(scene: Scene, percent: float) -> Details:
    counts = np.zeros(2**15 + 1, np.int64)
    for block in scene.track.blocks(scene.speech):
        counts += np.bincount(np.abs(to_pcm16(block).astype(np.int32)), minlength=len(counts))
    share_reaching = np.cumsum(counts[::-1])[::-1] / counts.sum()
    # Level 0 would leave silence.
    level = 1 + int(np.argmin(np.abs(share_reaching[1:] - percent / 100)))
    limit = level / 2**15
    scene.track = Track(block.clip(-limit, limit) for block in scene.track.blocks())
    return {"clipped_share": round(float(share_reaching[level]), 5), "limit": limit}


def _through_g711(samples: Samples) -> Samples:
    import soundfile

    raw = {"samplerate": _TELEPHONE_RATE, "format": "RAW", "subtype": "ULAW"}
    coded = io.BytesIO()
    soundfile.write(coded, to_pcm16(samples), **raw)
    coded.seek(0)
    decoded: Samples = soundfile.read(coded, dtype="float32", channels=1, **raw)[0]
    return decoded


def _bursts(packets: int, lost: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Which packets are lost: exactly `lost` of them, in bursts of about geometric length that never touch."""
    is_lost = np.zeros(packets, np.bool_)
    kept = packets - lost
    bursts = min(math.ceil(lost / _MEAN_BURST), kept)
    if bursts == 0:
        return is_lost
    cuts = [0, *np.sort(rng.choice(lost - 1, bursts - 1, replace=False) + 1), lost]
    kept_before = np.sort(rng.choice(kept, bursts, replace=False) + 1)
    for offset, (first, last) in zip(kept_before, itertools.pairwise(cuts), strict=True):
        is_lost[offset + first : offset + last] = True
    return is_lost


def _through_opus(scene: Scene, kbps: float, is_lost: NDArray[np.bool_]) -> Details:
    import av

    rate = min(rate for rate in _OPUS_INPUT_RATES if rate >= scene.sample_rate)
    encoder = av.CodecContext.create("libopus", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout, encoder.format, encoder.bit_rate = rate, "mono", "flt", round(kbps * 1000)
    encoder.options = {"application": "voip", "frame_duration": "20", "vbr": "constrained"}
    encoder.open()
    packets = list(_encoded(encoder, resampled(scene.track.blocks(), scene.sample_rate, rate)))
    measured_kbps = 8 * sum(map(len, packets)) * _PACKETS_PER_SECOND / len(packets) / 1000
    for index in np.flatnonzero(is_lost):
        # A packet of only its first byte has an empty frame, which the decoder conceals (RFC 6716, section 3.2.1).
        packets[index] = bytes([packets[index][0] & 0b11111100])
    decoded = _decoded(packets, encoder.extradata)
    scene.track = Track(resampled(decoded, _OPUS_OUTPUT_RATE, scene.sample_rate), scene.track.length)
    return {"codec": "Opus", "measured_kbps": round(measured_kbps, 2)}


def _encoded(encoder: "AudioCodecContext", blocks: Iterable[Samples]) -> Iterator[bytes]:
    import av

    for block in blocks:
        if len(block):
            frame = av.AudioFrame.from_ndarray(block[np.newaxis], format="flt", layout="mono")
            frame.sample_rate = encoder.sample_rate
            yield from map(bytes, encoder.encode(frame))
    yield from map(bytes, encoder.encode(None))


def _decoded(packets: list[bytes], header: bytes | None) -> Iterator[Samples]:
    import av

    decoder = av.CodecContext.create("libopus", "r")
    assert isinstance(decoder, av.AudioCodecContext)
    # The header states the encoder's delay, which the decoder then drops.
    decoder.extradata, decoder.layout = header, "mono"
    decoder.options = {"request_sample_fmt": "flt"}
    for packet in packets:
        for frame in decoder.decode(av.Packet(packet)):
            yield np.asarray(frame.to_ndarray()[0], np.float32)
