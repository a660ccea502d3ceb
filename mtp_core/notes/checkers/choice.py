"""From a checker's name to the checker."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.base.wording import check_choice, quote
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.lexical import LexicalChecker
from mtp_core.notes.checkers.model import DEFAULT_MODEL, ModelChecker
from mtp_core.notes.checkers.semantic.checker import DEFAULT_MODELS, SemanticChecker

if TYPE_CHECKING:
    from mtp_core.judging.judge import Judge

CheckerChoice: TypeAlias = "str | Judge | Checker"
"""`lexical`, `semantic`, `semantic:NAME`, `model`, `model:NAME`, a Judge, or anything that has the Checker protocol."""


def choose_checker(checker: CheckerChoice, threshold: float | None = None, journal: PathLike | None = None) -> Checker:
    chosen: Any = checker
    if isinstance(checker, str):
        chosen = _named_checker(checker)
    elif not hasattr(checker, "check"):
        from mtp_core.notes.checkers.judge import JudgeChecker

        chosen = JudgeChecker(checker, journal)
    if threshold is not None:
        if not 0 < threshold <= 1:
            raise UsageError(f"the threshold must be above 0 and at most 1, not {threshold:g}")
        chosen = replace(chosen, threshold=threshold)
    return cast(Checker, chosen)


def _named_checker(name: str) -> Checker:
    kind, _, model = name.partition(":")
    if kind == "model":
        return ModelChecker(model or DEFAULT_MODEL)
    if kind == "semantic":
        return _semantic_checker(model, may_download=True)
    check_choice("checker", name, ("lexical", "model", "semantic"))
    return LexicalChecker()


def _semantic_checker(models: str, *, may_download: bool) -> SemanticChecker:
    names = tuple(filter(None, map(str.strip, models.split(","))))
    return SemanticChecker(names or DEFAULT_MODELS, may_download=may_download)


def why_it_may_differ(name: str) -> str | None:
    """Why the checker of this name may not repeat an honest number from another machine."""
    if name.partition(":")[0] == "semantic":
        return "the `semantic` checker's scores differ a little between kinds of processor, which can change a verdict"
    return None


def checker_at_hand(name: str, threshold: float | None) -> Checker:
    """The checker that a document names. A document must not start a download, or a paid request."""
    if name == "lexical":
        return choose_checker(name, threshold)
    kind, _, model = name.partition(":")
    checker: ModelChecker | SemanticChecker
    if kind == "model":
        checker = ModelChecker(model or DEFAULT_MODEL, may_download=False)
    elif kind == "semantic":
        checker = _semantic_checker(model, may_download=False)
    else:
        raise UsageError(f"the checker {quote(name)} cannot be run again from here")
    checker.load()
    return choose_checker(checker, threshold)


def warnings_of(checker: Checker) -> list[Finding]:
    """What a judge's checks so far gave cause to say."""
    from mtp_core.notes.checkers.judge import JudgeChecker

    if isinstance(checker, JudgeChecker):
        return checker.account.findings
    return []
