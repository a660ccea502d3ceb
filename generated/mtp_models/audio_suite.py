# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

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
    reference_sha256: Annotated[Sha256 | None, Field(exclude_if=is_absent)] = None
    """
    Of the reference file.
    """
    duration_s: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    The audio's length in seconds.
    """
    synthetic: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    True if any speech in it is synthetic.
    """
    details: Annotated[dict[str, Any] | None, Field(exclude_if=is_absent)] = None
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

    kind: Annotated[Literal["mtp.audio_suite.v1"] | None, Field(exclude_if=is_absent)] = None
    """
    Names this format.
    """
    mtp_version: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The version of mtp that wrote it.
    """
    settings: Annotated[dict[str, Any] | None, Field(exclude_if=is_absent)] = None
    """
    The options that it was made with, such as `seed`, `sample_rate` and `conditions`.
    """
    inputs: Annotated[list[SuiteInput] | None, Field(exclude_if=is_absent)] = None
    """
    The files that it was made from.
    """
    libraries: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    The version of each library that shaped the sound.
    """
    items: list[SuiteItem]
    """
    One for each recording under each condition.
    """
    findings: Annotated[list[FindingRow] | None, Field(exclude_if=is_absent)] = None
    """
    What was skipped or assumed while it was made.
    """
