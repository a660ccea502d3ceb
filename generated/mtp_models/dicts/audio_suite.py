# Written by `make generate` from contracts/. Do not edit.


from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from .common import NonNegative, Sha256, Text
from .result import FindingRow


class SuiteItem(TypedDict):
    """
    One recording under one condition.
    """

    id: str
    """
    Unique, and usable as a file name. mtp names the audio file after it.
    """
    source: Text
    """
    The id of the recording that it was made from.
    """
    condition: Text
    """
    As it was given, such as `clean` or `room:0.7+babble:10`.
    """
    audio: Text
    """
    The path of the audio file.
    """
    reference: Text
    """
    The path of a transcript of this one recording. Items may share it.
    """
    sha256: Sha256
    """
    Of the audio file.
    """
    reference_sha256: NotRequired[Sha256]
    """
    Of the reference file.
    """
    duration_s: NotRequired[NonNegative]
    """
    The audio's length in seconds.
    """
    synthetic: NotRequired[bool]
    """
    True if any speech in it is synthetic.
    """
    details: NotRequired[dict[str, Any]]
    """
    What was really made, such as the share of packets that were lost.
    """


class SuiteInput(TypedDict):
    """
    A file that a suite was made from.
    """

    role: str
    """
    What it was used as, such as `audio`, `reference`, `noise` or `script`.
    """
    name: str
    """
    The file's name.
    """
    sha256: Sha256
    """
    Of the file.
    """


class AudioSuite(TypedDict):
    """
    `suite.json`: audio files with their references, each under a named condition. Paths start at the suite's folder and stay inside it.
    """

    kind: NotRequired[Literal["mtp.audio_suite.v1"]]
    """
    Names this format.
    """
    mtp_version: NotRequired[str]
    """
    The version of mtp that wrote it.
    """
    settings: NotRequired[dict[str, Any]]
    """
    The options that it was made with, such as `seed`, `sample_rate` and `conditions`.
    """
    inputs: NotRequired[list[SuiteInput]]
    """
    The files that it was made from.
    """
    libraries: NotRequired[dict[str, str]]
    """
    The version of each library that shaped the sound.
    """
    items: list[SuiteItem]
    """
    One for each recording under each condition.
    """
    findings: NotRequired[list[FindingRow]]
    """
    What was skipped or assumed while it was made.
    """
