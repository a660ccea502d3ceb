# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from mtp_models._base import Document

from .common import NonNegative, Sha256, Text
from .result import FindingRow


class SuiteItem(Document):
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
    reference_sha256: Sha256 | None = None
    """
    Of the reference file.
    """
    duration_s: NonNegative | None = None
    """
    The audio's length in seconds.
    """
    synthetic: bool | None = None
    """
    True if any speech in it is synthetic.
    """
    details: dict[str, Any] | None = None
    """
    What was really made, such as the share of packets that were lost.
    """


class SuiteInput(Document):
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


class AudioSuite(Document):
    """
    `suite.json`: audio files with their references, each under a named condition. Paths start at the suite's folder and stay inside it.
    """

    kind: Literal["mtp.audio_suite.v1"] | None = None
    """
    Names this format.
    """
    mtp_version: str | None = None
    """
    The version of mtp that wrote it.
    """
    settings: dict[str, Any] | None = None
    """
    The options that it was made with, such as `seed`, `sample_rate` and `conditions`.
    """
    inputs: list[SuiteInput] | None = None
    """
    The files that it was made from.
    """
    libraries: dict[str, str] | None = None
    """
    The version of each library that shaped the sound.
    """
    items: Annotated[list[SuiteItem], Field(min_length=1)]
    """
    One for each recording under each condition.
    """
    findings: list[FindingRow] | None = None
    """
    What was skipped or assumed while it was made.
    """
