# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Text


class ScriptLine(TypedDict):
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
    voice: NotRequired[Text]
    """
    The speaker's Piper voice in the whole script: a name such as `en_US-john-medium`, or the path of an `.onnx` file from the script's folder.
    """
    gap_s: NotRequired[float]
    """
    Seconds from the end of the earlier speech to this turn. Below 0, the turn interrupts. By default, a short random gap.
    """


class SynthScript(TypedDict):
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
