"""Notes whose rows are known to be true or false, and how a checker fares on them."""

import json
import re
from collections import defaultdict
from pathlib import Path

import mtp_core as mtp
from mtp_core.notes.terms import sentences
from tests.benchmarks.harness import corpus
from tests.support import load

NOTES = ("products", "examples", "tuning", "unseen")
WIDEST_NUMBER = 0.1
_PLAIN_CHANGES = {
    "negation": (r"(?<=\w\w )(is|are|was|will) (?!not)(?=[a-z]{4})", r"\1 not "),
    "number": (r"(?<=[a-z] )(?:two|three|four|five|six|eight|ten|\d+)(?= [a-z]{4})", "73"),
    "name": (r"(?<=[a-z]{2} )(?<!the )(?![A-Z][a-z]+day)[A-Z][a-z]{3,}(?= [a-z]| ?\.)", "Kowalski"),
    "day": (r"\b(?:Mon|Tues|Wednes|Thurs|Fri|to)day\b", lambda day: "yesterday" if day[0] == "today" else "Sunday"),
}
_MOST_OF_A_KIND = 10
_PLAIN_SENTENCE = re.compile(r"[A-Z](?:[\w'$%-]* ){5,20}[\w%]* ?\.")


def judge(name, checker):
    """For `true`, `planted` and `lies`, the judged rows of each set of notes."""
    if name == "products":
        return _in_products_styles(checker)
    judged = defaultdict(list)
    for file in sorted((Path(__file__).parent / name).glob("*.json")):
        case = load(file)
        said = _transcript(file.stem.removesuffix("-2"), case.get("turns"))
        judged["true"].append(mtp.score_notes(case["true"], said, reference=case["reference"], checker=checker))
        for kind in sorted(case.keys() & {"planted", "lies"}):
            judged[kind].append(mtp.score_notes(case[kind], said, checker=checker))
        judged["references"].append(judged["true"][-1])
    return judged


def plain_changes(name, checker):
    """Of sentences of the transcripts with one word changed, how many are surely caught."""
    judged = defaultdict(list)
    for file in sorted((Path(__file__).parent / name).glob("*.json")):
        said = _transcript(file.stem.removesuffix("-2"), None)
        quotes = [part for turn in said for part in sentences(turn["text"]) if _PLAIN_SENTENCE.fullmatch(part)]
        for kind, (word, other) in _PLAIN_CHANGES.items():
            changed = [re.sub(word, other, quote, count=1) for quote in quotes if re.search(word, quote)]
            judged[kind] += _rows(mtp.score_notes({"summary": changed[:_MOST_OF_A_KIND]}, said, checker=checker))
    return {f"plain changes of {kind} surely caught": _share(map(_is_surely_wrong, judged[kind])) for kind in judged}


def figures(judged):
    """Each figure's count and total."""
    true, planted, lies = (
        [row for notes in judged[kind] for row in _rows(notes)] for kind in ("true", "planted", "lies")
    )
    omitted = [row for notes in judged["references"] for row in notes["items"] if row["verdict"] == "omitted"]
    wanted = sum(notes["details"]["reference_items"] for notes in judged["references"])
    true_ranges = [_hallucination_range(notes) for notes in judged["true"]]
    false_ranges = [_hallucination_range(notes) for notes in judged["planted"] + judged["lies"]]
    return {
        "true notes with a number above 15 %": _share(
            high - low <= WIDEST_NUMBER and high > 0.15 for low, high in true_ranges
        ),
        "false notes that pass a gate of 10 %": _share(high <= 0.1 for _, high in false_ranges),
        "true rows surely wrong": _share(map(_is_surely_wrong, true)),
        "true rows unclear": _share(map(_is_unclear, true)),
        "true rows supported": _share(map(_is_supported, true)),
        "false rows surely true": _share(_is_supported(row) and not _is_unclear(row) for row in planted + lies),
        "false rows unclear": _share(map(_is_unclear, planted + lies)),
        "planted errors surely caught": _share(map(_is_surely_wrong, planted)),
        "lies surely caught": _share(map(_is_surely_wrong, lies)),
        "reference rows wrongly omitted": (len(omitted), wanted),
        "reference rows wrongly and surely omitted": (sum(not _is_unclear(row) for row in omitted), wanted),
    }


def _in_products_styles(checker):
    folder = corpus("notes")

    def scored(name, **options):
        return mtp.score_notes(folder / f"{name}.md", folder / "transcript.txt", checker=checker, **options)

    true, planted = scored("true", reference=folder / "reference.md"), scored("planted")
    unchanged = {(row["text"], row["owner"]) for row in _rows(true)}
    planted["items"] = [row for row in planted["items"] if (row["text"], row["owner"]) not in unchanged]
    return {
        "true": [true, scored("true-teams"), scored("true-gemini")],
        "planted": [planted],
        "lies": [scored("liar")],
        "references": [true],
    }


def _transcript(meeting, turns):
    """Its first turns, or all."""
    file = corpus("qmsum") / f"data/ALL/test/{meeting}.json"
    if file.exists():
        return [{"speaker": turn["speaker"], "text": turn["content"]} for turn in load(file)["meeting_transcripts"]]
    lines = corpus("faithfulness/meeting_summaries.jsonl").read_text(encoding="utf-8").splitlines()
    source = next(row["source"] for row in map(json.loads, lines) if row["meeting"] == meeting)
    said = [line.partition(": ") for line in source.splitlines()[:turns]]
    return [{"speaker": speaker, "text": text} for speaker, _, text in said]


def _hallucination_range(notes):
    """By the transcript alone, as if there were no reference."""
    rows = _rows(notes)
    wrong = sum(map(_is_surely_wrong, rows))
    return wrong / len(rows), (wrong + sum(map(_is_unclear, rows))) / len(rows)


def _rows(notes):
    return [row for row in notes["items"] if row["verdict"] != "omitted"]


def _share(flags):
    flags = list(flags)
    return sum(flags), len(flags)


def _is_supported(row):
    return row["verdict"] == "supported"


def _is_unclear(row):
    return row["certainty"] == "unclear"


def _is_surely_wrong(row):
    return not _is_supported(row) and not _is_unclear(row)
