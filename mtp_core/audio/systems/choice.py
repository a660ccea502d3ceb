"""From what a user names as a system to the System that runs it."""

from mtp_core.audio.systems.command import parse_command
from mtp_core.audio.systems.endpoint import connect_endpoint
from mtp_core.audio.systems.function import Transcriber, wrap_function
from mtp_core.audio.systems.interface import System
from mtp_core.audio.systems.whisper import whisper_command
from mtp_core.base.errors import UsageError
from mtp_core.base.options import for_caller
from mtp_core.vendors.addresses import named_system


def choose_system(
    given: str | Transcriber, *, base_url: str | None, language: str | None, needs_key: bool = True
) -> System:
    if callable(given):
        return wrap_function(given)
    if not isinstance(given, str):
        raise UsageError(f"a system is a string or a function, not {type(given).__name__}")
    if named := named_system(given):
        return connect_endpoint(named, base_url, language, needs_key=needs_key)
    if given.lower().startswith(("ws://", "wss://")):
        raise UsageError(f"a WebSocket is a live system; give {for_caller(command='--live', library='live=True')}")
    if not given.startswith("whisper:"):
        return parse_command(given)
    if not (model := given.removeprefix("whisper:")):
        raise UsageError("`whisper:` needs the name of a model after the colon")
    return whisper_command(model, language)
