"""From what a user names as a system to the System that runs it."""

from mtp_core.audio.systems.command import parse_command
from mtp_core.audio.systems.endpoint import connect_endpoint
from mtp_core.audio.systems.function import Transcriber, wrap_function
from mtp_core.audio.systems.interface import System
from mtp_core.audio.systems.whisper import whisper_command
from mtp_core.base.errors import UsageError


def choose_system(given: str | Transcriber, *, base_url: str | None, language: str | None) -> System:
    if callable(given):
        return wrap_function(given)
    if not isinstance(given, str):
        raise UsageError(f"a system is a string or a function, not {type(given).__name__}")
    kind, has_model, model = given.partition(":")
    if not has_model or kind not in ("whisper", "openai"):
        return parse_command(given)
    if not model:
        raise UsageError(f"`{kind}:` needs the name of a model after the colon")
    if kind == "whisper":
        return whisper_command(model, language)
    return connect_endpoint(model, base_url, language)
