# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Text


class ScriptLine(Document):
    """
    One turn.
    """

    speaker: Text
    """
    Who speaks.
    """
    text: Text
    """
    What is said.
    """
    voice: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The speaker's Piper voice in the whole script: a name such as `en_US-john-medium`, or the path of an `.onnx` file from the script's folder.
    """
    gap_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Seconds from the end of the earlier speech to this turn. Below 0, the turn interrupts. By default, a short random gap.
    """


class SynthScript(Document):
    """
    A meeting for `mtp synth` to speak. The file's name, without its suffix, becomes the recording's id.
    """

    kind: Literal["mtp.synth_script.v1"]
    """
    Names this format.
    """
    lines: list[ScriptLine]
    """
    The turns, in the order in which they start.
    """
