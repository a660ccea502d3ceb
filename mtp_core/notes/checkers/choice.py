"""From a checker's name to the checker, and which checker is used if none is named."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import is_installed
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.base.wording import check_choice, quote
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.lexical import LexicalChecker
from mtp_core.notes.checkers.semantic.checker import BACK_ENDS, SemanticChecker
from mtp_core.notes.terms import is_latin
from mtp_models.dicts.notes_result import NotesResult

if TYPE_CHECKING:
    from mtp_core.judging.judge import Judge

CheckerChoice: TypeAlias = "str | Judge | Checker"
"""`lexical`, `semantic`, `semantic:NAME`, `model`, `model:NAME`, a Judge, or anything that has the Checker protocol."""

_VERSION = "2"
"""Raise it with any change that can alter a verdict of a local checker."""


def choose_checker(checker: CheckerChoice, threshold: float | None = None, journal: PathLike | None = None) -> Checker:
    chosen: Any = checker
    if isinstance(checker, str):
        chosen = _named_checker(checker, may_download=True)
    elif not hasattr(checker, "check"):
        from mtp_core.notes.checkers.judge import JudgeChecker

        chosen = JudgeChecker(checker, journal)
    if threshold is not None:
        if not 0 < threshold <= 1:
            raise UsageError(f"the threshold must be above 0 and at most 1, not {threshold:g}")
        chosen = replace(chosen, threshold=threshold)
    return cast(Checker, chosen)


def _named_checker(name: str, *, may_download: bool) -> LexicalChecker | SemanticChecker:
    kind, _, listed = name.partition(":")
    if kind in BACK_ENDS:
        models = tuple(filter(None, map(str.strip, listed.split(","))))
        return SemanticChecker(kind, models or BACK_ENDS[kind].default_models, may_download=may_download)
    check_choice("checker", name, ("lexical", *BACK_ENDS))
    return LexicalChecker()


def default_checker(transcripts: Iterable[str]) -> str:
    """The best one at hand for these texts. The models of `semantic` read only the Latin script."""
    if named := os.environ.get("MTP_CHECKER"):
        return named
    if all(map(is_installed, BACK_ENDS["semantic"].modules)) and all(map(is_latin, transcripts)):
        return "semantic"
    return "lexical"


def checker_of_baseline(baseline: NotesResult, threshold: float | None) -> Checker:
    """The baseline's checker, with its threshold unless another is given."""
    settings = _settings_in(baseline)
    if settings.get("checker_version", _VERSION) != _VERSION:
        raise UsageError("another version of the checker made the baseline; make the baseline again")
    if threshold is None and "threshold" in settings:
        try:
            threshold = float(settings["threshold"])
        except ValueError:
            raise UsageError(f"the baseline's threshold is {quote(settings['threshold'])}, not a number") from None
    name = baseline["checker"]
    if name == "semantic":
        # It downloads only what the default would.
        return choose_checker(name, threshold)
    if name.partition(":")[0] not in ("lexical", *BACK_ENDS):
        raise UsageError(f"the baseline has the checker {quote(name)}; give the same one with {option('checker')}")
    return checker_at_hand(name, threshold)


def checker_at_hand(name: str, threshold: float | None) -> Checker:
    """The checker that a document names. A document must not start a download, or a paid request."""
    if name != "lexical" and name.partition(":")[0] not in BACK_ENDS:
        raise UsageError(f"the checker {quote(name)} cannot be run again from here")
    checker = _named_checker(name, may_download=False)
    if isinstance(checker, SemanticChecker):
        checker.load()
    return choose_checker(checker, threshold)


def signature_settings(checker: Checker) -> list[str]:
    settings = [f"checker:{checker.name}", f"threshold:{checker.threshold:g}"]
    if isinstance(checker, LexicalChecker | SemanticChecker):
        settings.append(f"checker_version:{_VERSION}")
    return settings


def is_by_another_version(stored: NotesResult) -> bool:
    return _settings_in(stored).get("checker_version") != _VERSION


def _settings_in(stored: NotesResult) -> dict[str, str]:
    """They come from a signature, since a result from memory has no recipe."""
    parts = [part for score in stored["metrics"].values() for part in score["signature"].split("|")]
    return dict(part.partition(":")[::2] for part in parts)


def why_it_may_differ(name: str) -> str | None:
    """Why the checker of this name may not repeat an honest number from another machine."""
    if name.partition(":")[0] == "semantic":
        return "the `semantic` checker's scores differ a little between kinds of processor, which can change a verdict"
    return None


def warnings_of(checker: Checker) -> list[Finding]:
    """What a judge's checks so far gave cause to say."""
    from mtp_core.notes.checkers.judge import JudgeChecker

    if isinstance(checker, JudgeChecker):
        return checker.account.findings
    return []
