"""From a checker's name to the checker."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.wording import check_choice, quote
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.lexical import LexicalChecker
from mtp_core.notes.checkers.model import DEFAULT_MODEL, ModelChecker


def choose_checker(checker: Any, threshold: float | None = None, journal: PathLike | None = None) -> Checker:
    """`lexical`, `model`, `model:NAME`, a Judge, or anything that has the Checker protocol."""
    chosen: Any = checker
    if isinstance(checker, str):
        kind, _, model = checker.partition(":")
        check_choice("checker", kind if kind == "model" else checker, ("lexical", "model"))
        chosen = LexicalChecker() if kind == "lexical" else ModelChecker(model) if model else ModelChecker()
    elif not hasattr(checker, "check"):
        from mtp_core.notes.checkers.judge import JudgeChecker

        chosen = JudgeChecker(checker, None if journal is None else Path(journal))
    if threshold is not None and not 0 < threshold <= 1:
        raise UsageError(f"the threshold must be above 0 and at most 1, not {threshold:g}")
    result: Checker = chosen if threshold is None else replace(chosen, threshold=threshold)
    return result


def checker_at_hand(name: str, threshold: float | None) -> Checker:
    """The checker that a document names. A document must not start a download, or a paid request."""
    kind, _, model = name.partition(":")
    if name != "lexical" and kind != "model":
        raise UsageError(f"the checker {quote(name)} cannot be run again from here")
    checker = LexicalChecker() if name == "lexical" else ModelChecker(model or DEFAULT_MODEL, may_download=False)
    if isinstance(checker, ModelChecker):
        checker.load()
    return choose_checker(checker, threshold)
