"""mtp tells whether the claims about a meeting product are true.

The names in `__all__` are the public library. The modules behind them are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mtp_core.base.version import __version__ as __version__

if TYPE_CHECKING:
    from mtp_core.adversarial.checking import check_scenarios as check_scenarios
    from mtp_core.adversarial.generating import generate_scenarios as generate_scenarios
    from mtp_core.adversarial.running import run_scenarios as run_scenarios
    from mtp_core.audio.running.api import plan_run as plan_run
    from mtp_core.audio.running.api import run as run
    from mtp_core.audio.stress.api import stress as stress
    from mtp_core.audio.synth.api import synth as synth
    from mtp_core.base.errors import DataError as DataError
    from mtp_core.base.errors import MtpError as MtpError
    from mtp_core.base.errors import ProviderError as ProviderError
    from mtp_core.base.errors import UsageError as UsageError
    from mtp_core.base.findings import Finding as Finding
    from mtp_core.base.findings import InvalidInput as InvalidInput
    from mtp_core.base.findings import InvalidTranscript as InvalidTranscript
    from mtp_core.base.findings import Notice as Notice
    from mtp_core.compat.zoom_vtt import UNIDENTIFIED as UNIDENTIFIED
    from mtp_core.compat.zoom_vtt import ParsedTranscript as ParsedTranscript
    from mtp_core.compat.zoom_vtt import TranscriptSpan as TranscriptSpan
    from mtp_core.compat.zoom_vtt import iter_speaker_turns as iter_speaker_turns
    from mtp_core.compat.zoom_vtt import parse_zoom_vtt as parse_zoom_vtt
    from mtp_core.datasets.catalog import list_datasets as list_datasets
    from mtp_core.datasets.preparing import prepare_dataset as prepare_dataset
    from mtp_core.datasets.scoring import score_dataset as score_dataset
    from mtp_core.events.qa import review_logs as review_logs
    from mtp_core.judging.exchange import Engine as Engine
    from mtp_core.judging.exchange import Failure as Failure
    from mtp_core.judging.exchange import Reply as Reply
    from mtp_core.judging.exchange import Request as Request
    from mtp_core.judging.exchange import TokenUsage as TokenUsage
    from mtp_core.judging.judge import Judge as Judge
    from mtp_core.judging.rubrics import copy_prompts as copy_prompts
    from mtp_core.measuring.audio_visual import measure_av as measure_av
    from mtp_core.measuring.latency import measure_latency as measure_latency
    from mtp_core.measuring.network.qoe import measure_qoe as measure_qoe
    from mtp_core.measuring.voice import measure_voice as measure_voice
    from mtp_core.notes.api import compare_notes as compare_notes
    from mtp_core.notes.api import score_notes as score_notes
    from mtp_core.notes.calibration import calibrate as calibrate
    from mtp_core.notes.checkers import Check as Check
    from mtp_core.notes.checkers import Checker as Checker
    from mtp_core.notes.checkers import Claim as Claim
    from mtp_core.notes.planted_calibration import calibrate_planted as calibrate_planted
    from mtp_core.proof.authoring.filling import fill_manifest as fill_manifest
    from mtp_core.proof.authoring.starting import init_bundle as init_bundle
    from mtp_core.proof.pages import render_html as render_html
    from mtp_core.proof.report.building import build_report as build_report
    from mtp_core.proof.report.writing import write_report as write_report
    from mtp_core.proof.validate import load_artifact as load_artifact
    from mtp_core.proof.validate import load_manifest as load_manifest
    from mtp_core.proof.validate import validate as validate
    from mtp_core.proof.verify.api import verify as verify
    from mtp_core.results.changes import compare_results as compare_results
    from mtp_core.results.frame import measurement_frame as measurement_frame
    from mtp_core.results.history import result_history as result_history
    from mtp_core.review.api import draw_review as draw_review
    from mtp_core.scoring.api import score as score
    from mtp_core.scoring.api import score_pairs as score_pairs
    from mtp_core.scoring.comparison import compare as compare
    from mtp_core.scoring.sampled.estimates import score_review as score_review
    from mtp_core.scoring.scores import Score as Score
    from mtp_core.scoring.scores import Scores as Scores
    from mtp_core.scoring.texts import score_texts as score_texts
    from mtp_core.transcripts.reading import read_transcript as read_transcript
    from mtp_core.transcripts.transcript import Transcript as Transcript
    from mtp_core.transcripts.writers import format_transcript as format_transcript
    from mtp_core.transcripts.writers import write_transcript as write_transcript
    from mtp_core.validation.contracts import list_contracts as list_contracts
    from mtp_core.validation.contracts import load_schema as load_schema
    from mtp_core.validation.results import InvalidDocument as InvalidDocument
    from mtp_core.validation.results import ValidationResult as ValidationResult
else:
    # Names load on first use, so that a service that only validates never imports pydantic or polars.
    _EXPORTS = {
        "adversarial.generating": ("generate_scenarios",),
        "adversarial.checking": ("check_scenarios",),
        "adversarial.running": ("run_scenarios",),
        "audio.stress.api": ("stress",),
        "audio.running.api": ("plan_run", "run"),
        "audio.synth.api": ("synth",),
        "base.errors": ("DataError", "MtpError", "ProviderError", "UsageError"),
        "base.findings": ("Finding", "InvalidInput", "InvalidTranscript", "Notice"),
        "compat.zoom_vtt": (
            "ParsedTranscript",
            "TranscriptSpan",
            "UNIDENTIFIED",
            "iter_speaker_turns",
            "parse_zoom_vtt",
        ),
        "datasets.catalog": ("list_datasets",),
        "datasets.preparing": ("prepare_dataset",),
        "datasets.scoring": ("score_dataset",),
        "events.qa": ("review_logs",),
        "judging.exchange": ("Engine", "Failure", "Reply", "Request", "TokenUsage"),
        "judging.judge": ("Judge",),
        "judging.rubrics": ("copy_prompts",),
        "measuring.audio_visual": ("measure_av",),
        "measuring.latency": ("measure_latency",),
        "measuring.network.qoe": ("measure_qoe",),
        "measuring.voice": ("measure_voice",),
        "notes.api": ("compare_notes", "score_notes"),
        "notes.calibration": ("calibrate",),
        "notes.checkers": ("Check", "Checker", "Claim"),
        "notes.planted_calibration": ("calibrate_planted",),
        "proof.authoring.filling": ("fill_manifest",),
        "proof.authoring.starting": ("init_bundle",),
        "proof.pages": ("render_html",),
        "proof.report.building": ("build_report",),
        "proof.report.writing": ("write_report",),
        "proof.validate": ("load_artifact", "load_manifest", "validate"),
        "proof.verify.api": ("verify",),
        "results.changes": ("compare_results",),
        "results.frame": ("measurement_frame",),
        "results.history": ("result_history",),
        "review.api": ("draw_review",),
        "scoring.sampled.estimates": ("score_review",),
        "scoring.api": ("score", "score_pairs"),
        "scoring.comparison": ("compare",),
        "scoring.scores": ("Score", "Scores"),
        "scoring.texts": ("score_texts",),
        "transcripts.reading": ("read_transcript",),
        "transcripts.transcript": ("Transcript",),
        "transcripts.writers": ("format_transcript", "write_transcript"),
        "validation.contracts": ("list_contracts", "load_schema"),
        "validation.results": ("InvalidDocument", "ValidationResult"),
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
