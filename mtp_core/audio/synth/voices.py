"""Piper voices: finding their files, and speaking with a seed."""

import hashlib
import json
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mtp_core.audio.decoding import Samples
from mtp_core.audio.files import require_audio
from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.wording import printable, quote

if TYPE_CHECKING:
    from piper import PiperConfig, PiperVoice

SAMPLE_RATE = 16000
DEFAULT_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
SPEECH_LEVEL = 0.05
"""The root mean square of every turn: -26 dB of full scale, the usual level of speech in ITU-T tests."""

_REPOSITORY = "rhasspy/piper-voices"
_HUB_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<name>\w+)-(?P<quality>[a-z_]+)")
_FRAME = SAMPLE_RATE // 100
_QUIETEST_SOUND_DB = -35
_SENTENCE_GAP = SAMPLE_RATE // 5
# The model's memory grows with the square of a sentence's length, so speech without full stops is cut up.
_MOST_WORDS_AT_ONCE = 60
_MOST_FITTING_TRIES = 5
_CLOSE_FIT = 0.02
# The model rounds each phoneme up to whole frames, so speech grows by less than it is stretched.
_STRETCHING_SHARE = 0.8
_SEEDING = threading.Lock()


@dataclass(frozen=True, eq=False)
class VoiceModel:
    path: Path
    config: "PiperConfig"

    @property
    def is_english(self) -> bool:
        return self.config.espeak_voice.startswith("en")


@dataclass(frozen=True)
class Voice:
    """How one speaker sounds."""

    model: VoiceModel
    semitones: float = 0
    pace: float = 1


def require_synth() -> None:
    for module in ("huggingface_hub", "inflect", "piper"):
        require_extra("synth", module, "Synthesising speech")
    require_audio()


def find_model(name: str, folder: Path = Path()) -> VoiceModel:
    """The voice of that name on the Hugging Face Hub, or in that `.onnx` file from the folder."""
    from piper import PiperConfig

    if name.lower().endswith(".onnx"):
        path = folder / name
        settings = Path(f"{path}.json")
        for file in path, settings:
            if not file.is_file():
                raise UsageError(f"{printable(str(file))} does not exist; a voice is NAME.onnx with NAME.onnx.json")
    else:
        settings, path = _download(name, ".onnx.json"), _download(name, ".onnx")
    try:
        config = PiperConfig.from_dict(json.loads(settings.read_bytes()))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UsageError(f"{printable(str(settings))} does not hold the settings of a Piper voice") from None
    return VoiceModel(path, config)


def _download(name: str, suffix: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    parts = _HUB_NAME.fullmatch(name)
    if parts is None:
        raise UsageError(f"{quote(name)} is no voice; give a name such as `{DEFAULT_VOICES[0]}`, or an `.onnx` file")
    file = "/".join([*parts.group("language", "locale", "name", "quality"), name + suffix])
    # A voice that is already here is kept, so that an update on the Hub does not change a seed's sound.
    cached = try_to_load_from_cache(_REPOSITORY, file)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(_REPOSITORY, file))
    except Exception as error:  # The Hub's errors and those of its HTTP client have no common base.
        advice = "check its name and the network, or give an `.onnx` file"
        cause = type(error).__name__
        raise UsageError(f"the voice {quote(name)} cannot be fetched from {_REPOSITORY} ({cause}); {advice}") from error


def derived_seed(*parts: str | int) -> int:
    """31 bits that follow from the parts alone."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:4]) >> 1


class Synthesiser:
    """Speaks the turns of one recording. The same seed and the same calls give the same samples."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._loaded: dict[Path, PiperVoice] = {}

    def speak(self, text: str, voice: Voice) -> Samples:
        """The turn, from its first sound to its last."""
        return _levelled(self._speak(text, voice, 1 / voice.pace, None))

    def speak_within(self, text: str, voice: Voice, length: int) -> Samples:
        """The turn, at the pace at which it takes exactly `length` samples."""
        import soxr

        tries, stretch = [], 1.0
        for _ in range(_MOST_FITTING_TRIES):
            # Without noise in the phonemes' lengths, one try predicts the next.
            tries.append(self._speak(text, voice, stretch, 0))
            missing = length - len(tries[-1])
            if abs(missing) < _CLOSE_FIT * length:
                break
            stretch += missing / (_STRETCHING_SHARE * len(tries[0]))
        closest = min(tries, key=lambda samples: abs(len(samples) - length))
        # Resampling closes the last gap, which is too small to change the voice.
        fitted = soxr.resample(closest, len(closest), length)[:length]
        return _levelled(np.pad(fitted, (0, length - len(fitted))))

    def _speak(self, text: str, voice: Voice, stretch: float, rhythm_noise: float | None) -> Samples:
        import soxr
        from piper import SynthesisConfig

        piper = self._load(voice.model)
        # Speech that is made slower and played faster has higher pitch and formants, as a smaller person's has.
        speed = 2 ** (voice.semitones / 12)
        settings = SynthesisConfig(
            length_scale=piper.config.length_scale * stretch * speed, noise_w_scale=rhythm_noise, normalize_audio=False
        )
        words, parts = text.split(), []
        for first in range(0, len(words), _MOST_WORDS_AT_ONCE):
            for sentence in piper.synthesize(" ".join(words[first : first + _MOST_WORDS_AT_ONCE]), settings):
                if any(phoneme.isalpha() for phoneme in sentence.phonemes):
                    samples = soxr.resample(sentence.audio_float_array, sentence.sample_rate * speed, SAMPLE_RATE)
                    parts += [_trimmed(samples), np.zeros(_SENTENCE_GAP, np.float32)]
        if not any(part.any() for part in parts):
            raise UsageError(f"the voice {quote(voice.model.path.stem)} makes no sound for {quote(text)}")
        return np.concatenate(parts[:-1])

    def _load(self, model: VoiceModel) -> "PiperVoice":
        import onnxruntime
        from piper import PiperVoice

        if model.path not in self._loaded:
            options = onnxruntime.SessionOptions()
            # One thread, so that the sums do not depend on how many cores are free.
            options.intra_op_num_threads = 1
            # Optimising the graph takes longer than it saves on a short script.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            try:
                # The model draws noise itself, from generators that take the global seed when the session is made.
                with _SEEDING:
                    onnxruntime.set_seed(self._seed)
                    session = onnxruntime.InferenceSession(model.path, options, providers=["CPUExecutionProvider"])
            except Exception as error:  # onnxruntime's errors have no common base.
                raise UsageError(f"{printable(str(model.path))} is damaged, or is no ONNX model") from error
            self._loaded[model.path] = PiperVoice(session, model.config)
        return self._loaded[model.path]


def _trimmed(samples: Samples) -> Samples:
    """Whole frames of 10 ms, from the first that has sound to the last."""
    frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
    powers = np.square(frames).mean(axis=1)
    audible = np.flatnonzero(powers >= powers.max() * 10 ** (_QUIETEST_SOUND_DB / 10))
    return frames[audible[0] : audible[-1] + 1].ravel()


def _levelled(samples: Samples) -> Samples:
    return samples * np.float32(SPEECH_LEVEL / np.sqrt(np.square(samples).mean()))
