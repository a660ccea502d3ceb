"""The built-in Whisper: faster-whisper on the CPU. It runs as a command, and so is measured like any other system."""

import os
import sys
from importlib.metadata import version
from pathlib import Path

from mtp_core.audio.systems.command import AUDIO, Command
from mtp_core.audio.systems.interface import digest_of
from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import cache_folder, file_digest
from mtp_core.base.made_once import made_once
from mtp_core.base.wording import quote

_WORKER = Path(__file__).with_name("whisper_worker.py")
_CONVERTED_WEIGHTS = "model.bin"
_ORIGINAL_WEIGHTS = "model.safetensors"


def whisper_command(model: str, language: str | None) -> Command:
    folder = model_folder(model)
    arguments = (sys.executable, "-P", str(_WORKER), str(folder.absolute()), AUDIO, language or "")
    weights, worker = file_digest(folder / _CONVERTED_WEIGHTS), file_digest(_WORKER)
    return Command(arguments, digest_of("whisper", weights, worker, version("faster-whisper"), language))


def model_folder(model: str) -> Path:
    """For faster-whisper. `model` is a size, such as `tiny`; a repository on Hugging Face; or a folder."""
    require_extra("audio", "faster_whisper", "the built-in Whisper")
    folder = Path(model) if os.path.isdir(model) else _download(model)
    if not (folder / _CONVERTED_WEIGHTS).is_file():
        return _converted(folder, model)
    return folder


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    repository = model if "/" in model else f"openai/whisper-{model}"
    wanted = ["*.json", "vocabulary.txt", _CONVERTED_WEIGHTS, _ORIGINAL_WEIGHTS]
    try:
        return Path(snapshot_download(repository, allow_patterns=wanted))
    except Exception as error:  # The hub's client raises the errors of several libraries.
        raise UsageError(
            f"the model {quote(repository)} cannot be downloaded ({type(error).__name__}); "
            "name a size such as `whisper:base`, a repository on Hugging Face, or a folder"
        ) from None


def _converted(original: Path, model: str) -> Path:
    """The weights in faster-whisper's format. They are converted once, into mtp's cache."""
    from mtp_core.audio.systems.whisper_conversion import convert

    if not (original / _ORIGINAL_WEIGHTS).is_file():
        raise UsageError(f"the model {quote(model)} has neither `{_ORIGINAL_WEIGHTS}` nor `{_CONVERTED_WEIGHTS}`")

    def fill(folder: Path) -> None:
        try:
            convert(original, folder)
        except (KeyError, FileNotFoundError) as error:
            raise UsageError(f"{quote(model)} is no Whisper model in Transformers' layout: it lacks {error}") from None

    return made_once(cache_folder() / "whisper" / file_digest(original / _ORIGINAL_WEIGHTS)[:32], fill)
