"""How often a rerun passes honest and doctored transcripts. Run as a program, this prints the table of the docs."""

import random
from collections import Counter
from dataclasses import replace

from mtp_core.proof.verify.rerun_comparison import compare_rates, compare_words, scored_pass
from mtp_core.scoring.planning import plan

TRUE_WER, TOLERANCE = 0.2, 0.02
STORED_WERS = (TRUE_WER, 0.15, 0.1, 0)
WORDS = [f"w{index}" for index in range(100)]


def pass_rates(recordings, trials):
    """By the WER of the stored transcripts. The system mishears each word by chance, anew at each call."""
    dice, scoring = random.Random(recordings), plan(metrics=["wer"], normalize="basic")
    said = f"call 1 Ann 0 40 {' '.join(WORDS)}\n".encode()
    corpus = scoring.corpus_of_transcripts(said, said)
    (pair,) = corpus.pairs

    def heard(wer):
        pairs = []
        for number in range(recordings):
            text = " ".join(f"no{word}" if dice.random() < wer else word for word in WORDS)
            side = replace(pair.hypothesis, speech=replace(pair.hypothesis.speech, texts=[text]))
            pairs.append(replace(pair, recording=str(number), hypothesis=side))
        return scored_pass(scoring.scorer, replace(corpus, pairs=pairs))

    passed = Counter()
    for _ in range(trials):
        again = heard(TRUE_WER), heard(TRUE_WER)
        for wer in STORED_WERS:
            stored = heard(wer)
            rows = compare_words(stored, *again, TOLERANCE), *compare_rates(stored, *again, TOLERANCE)
            passed[wer] += all(row["passed"] for row in rows)
    return {wer: passed[wer] / trials for wer in STORED_WERS}


def test_doctored_transcripts_do_not_pass_on_any_sample_and_honest_ones_do_on_enough():
    by_size = {size: pass_rates(size, trials=20) for size in (1, 5, 20)}
    assert all(rates[0.15] <= 0.1 and rates[0.1] == rates[0] == 0 for rates in by_size.values())
    assert by_size[20][TRUE_WER] >= 0.9


if __name__ == "__main__":
    for size in 1, 5, 10, 20:
        print(size, pass_rates(size, trials=1_000))
