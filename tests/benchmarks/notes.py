import json
import random
from functools import partial

from tests.benchmarks.harness import best_times, corpus, cost, growth, process


def meeting(scratch, turns, words):
    """A transcript of this many words, and a claim for every 250 of them."""
    chosen = []
    while (left := words - sum(len(turn["text"].split()) for turn in chosen)) > 0:
        chosen += turns[: max(left // 20, 1)]
    claims = random.Random(0).choices([turn["text"][:150] for turn in chosen if len(turn["text"]) > 60], k=words // 250)
    files = scratch / f"said-{words}.json", scratch / f"notes-{words}.json"
    for file, content in zip(files, (chosen, {"summary_claims": claims}), strict=True):
        file.write_text(json.dumps(content))
    return files


def rows(scratch):
    import mtp_core as mtp

    if not (folder := corpus("qmsum/data/ALL/test")):
        return
    rows = [row for file in sorted(folder.iterdir()) for row in json.loads(file.read_bytes())["meeting_transcripts"]]
    turns = [{"speaker": row["speaker"], "text": row["content"]} for row in rows if row["content"].strip()]
    small, large = meeting(scratch, turns, 25_000), meeting(scratch, turns, 250_000)
    scoring, importing = best_times(
        process("mtp", "notes", small[1], "--transcript", small[0], "--checker", "lexical"),
        process("mtp", "import", small[0]),
    )
    name = "`mtp notes`, 100 claims on 25,000 words of QMSum, against `mtp import`; whole processes"
    yield cost(name, scoring, importing, 3.5, goal=2.5)
    times = best_times(*(partial(mtp.score_notes, small[1], own[0], checker="lexical") for own in (small, large)))
    yield growth("The same claims on 250,000 words, against 25,000: time", *times, "s")
