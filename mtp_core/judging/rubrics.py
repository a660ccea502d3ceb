"""Rubrics: one text file defines one metric, and gives it its name."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, write_atomically
from mtp_core.base.findings import refusal
from mtp_core.base.wording import check_choice, listing, printable, quote, suggestion
from mtp_core.transcripts.text_files import read_text

PROMPTS = Path(__file__).with_name("prompts")
REFERENCES = ("transcript", "golden_notes", "action_items", "decisions")

_BUILT_IN = {"builtin:summary": PROMPTS / "summary", "builtin:transcript": PROMPTS / "transcript"}
_KEYS = ("weight", "needs", "judges", "description")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Rubric:
    name: str
    text: str
    weight: float = 1
    needs: tuple[tuple[str, ...], ...] = ()
    """Each entry lists references of which one must be given."""
    judges: str = "summary"

    def lacks(self, references: Iterable[str]) -> str | None:
        """Why the rubric does not apply with only these references, or None if it applies."""
        given = set(references)
        unmet = [listing(choices, "or") for choices in self.needs if given.isdisjoint(choices)]
        if not unmet:
            return None
        return f"it needs {' and '.join(unmet)}"


def load_rubrics(
    sources: Iterable[PathLike], weights: Mapping[str, float], encoding: str | None = None
) -> list[Rubric]:
    files: dict[str, Path] = {}
    for source in sources:
        for file in _files(source):
            earlier = files.setdefault(file.stem.casefold(), file)
            if not earlier.samefile(file):
                both = f"{printable(str(earlier))} and {printable(str(file))}"
                raise UsageError(f"{both} give one metric's name; rename one")
    if "overall" in files:
        raise UsageError(
            f"{printable(str(files['overall']))} cannot be a metric, as `overall.json` is the whole result"
        )
    rubrics = {file.stem: _rubric(file, encoding) for file in files.values()}
    for name, weight in weights.items():
        check_choice("metric", name, rubrics)
        rubrics[name] = replace(rubrics[name], weight=weight)
    if not any(rubric.weight for rubric in rubrics.values()):
        raise UsageError("no metric has a weight above 0")
    if {rubric.judges for rubric in rubrics.values()} >= {"summary", "transcript"}:
        raise UsageError("some of these rubrics have `judges: transcript` and some do not; give it to all or to none")
    return list(rubrics.values())


def read_prompt(path: PathLike | None, built_in: str, encoding: str | None = None) -> str:
    prompt = read_text(path or PROMPTS / built_in, encoding)
    if not prompt.text.strip():
        raise refusal(prompt.path, "rubric", "the prompt is empty")
    return prompt.text.strip()


def copy_prompts(folder: PathLike) -> list[Path]:
    """Copy the judge's built-in prompts into a folder for editing, and return the files.

    Args:
        folder: Where the copies go. If it holds an edited copy, nothing is written.
    """
    copies = {Path(folder, file.relative_to(PROMPTS)): file.read_bytes() for file in sorted(PROMPTS.rglob("*.txt"))}
    if edited := [copy for copy, content in copies.items() if copy.exists() and copy.read_bytes() != content]:
        raise UsageError(f"{printable(str(edited[0]))} exists with other content; choose another folder")
    for copy, content in copies.items():
        write_atomically(copy, content)
    return list(copies)


def _files(source: PathLike) -> list[Path]:
    if (name := os.fspath(source)).startswith("builtin:"):
        check_choice("set of metrics", name, _BUILT_IN)
    path = _BUILT_IN.get(name) or Path(source)
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if file.suffix.lower() in (".txt", ".md")]
    files = [file for file in files if not file.name.startswith((".", "~")) and file.stem.lower() != "readme"]
    if not files or {"system", "overall"} <= {file.stem for file in files}:
        raise UsageError(
            f"{printable(name)} holds no rubrics; give the folder with a `.txt` or `.md` file for each metric"
        )
    return files


def _rubric(file: Path, encoding: str | None) -> Rubric:
    import yaml

    text, path, _ = read_text(file, encoding)
    options: Any = {}
    if text.lstrip().startswith("---"):
        if not (match := _FRONT_MATTER.match(text)):
            raise refusal(path, "rubric", "the front matter lacks its closing `---`")
        try:
            options = yaml.load(match[1], yaml.BaseLoader) or {}
        except (yaml.YAMLError, RecursionError):
            options = None
        text = text[match.end() :]
    try:
        if not text.strip():
            raise ValueError("the rubric is empty")
        return Rubric(name=file.stem, text=text.strip(), **_options(options))
    except ValueError as error:
        raise refusal(path, "rubric", str(error)) from None


def _options(options: Any) -> dict[str, Any]:
    if not isinstance(options, dict):
        raise ValueError("the front matter must be lines like `weight: 2` and `needs: transcript`")
    if unknown := options.keys() - _KEYS:
        key = min(unknown)
        raise ValueError(f"unknown key {quote(key)}; {suggestion(key, _KEYS, f'the keys are {listing(_KEYS)}')}")
    weight = str(options.get("weight", "1"))
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", weight) or float(weight) > 1e6:
        raise ValueError(f"`weight` must be a number from 0 to a million, not {quote(weight)}")
    if options.get("judges", "summary") not in ("summary", "transcript"):
        raise ValueError("`judges` is `summary` or `transcript`")
    needs = _needs(options.get("needs", []))
    return {"weight": float(weight), "needs": needs, "judges": options.get("judges", "summary")}


def _needs(written: object) -> tuple[tuple[str, ...], ...]:
    """Parse a value such as `transcript or golden notes, decisions`, or a list of such values."""
    if isinstance(written, list):
        written = ",".join(map(str, written))
    needs = []
    for entry in re.split(",| and ", str(written)):
        if not entry.strip():
            continue
        choices = tuple(re.sub("[ -]", "_", name.strip()) for name in entry.split(" or "))
        for name in choices:
            if name not in REFERENCES:
                raise ValueError(f"`needs` names {quote(name)}; the references are {listing(REFERENCES)}")
        needs.append(choices)
    return tuple(needs)
