"""Each quick path gives what the plain one gives."""

import random

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.metrics import orc, wder
from mtp_core.metrics.orc import OrcProblem, UntimedSweep
from mtp_core.metrics.speech import Speech
from mtp_core.metrics.tokens import Tokenizer, tokenize
from mtp_core.transcripts.formats import nist
from mtp_core.transcripts.transcript import origins_of


def plain_trace(said, heard):
    cost = np.add.outer(np.arange(len(said) + 1), np.arange(len(heard) + 1)).tolist()
    for i, word in enumerate(said):
        for j, other in enumerate(heard):
            cost[i + 1][j + 1] = min(cost[i][j] + (word != other), cost[i][j + 1] + 1, cost[i + 1][j] + 1)
    pairs, i, j = [], len(said), len(heard)
    while i and j:
        if cost[i][j] == cost[i][j - 1] + 1:
            j -= 1
        elif cost[i][j] == cost[i - 1][j] + 1:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


@pytest.mark.parametrize("bits_kept", [1, 200, 2**28])
def test_the_band_keeps_the_ties_of_the_whole_matrix(bits_kept, monkeypatch):
    monkeypatch.setattr(wder, "_BLOCK_HEIGHT", 5)
    dice = random.Random(bits_kept)
    for _ in range(200):
        said = dice.choices(range(dice.choice([2, 9])), k=dice.randrange(40))
        heard = list(said)
        for _ in range(dice.randrange(5)):
            start = dice.randint(0, len(heard))
            heard[start : start + dice.randrange(8)] = dice.choices(range(4), k=dice.randrange(8))
        assert wder.aligned_pairs(said, heard, bits_kept) == plain_trace(said, heard)


def test_the_sweep_on_bits_moves_the_same_segments():
    dice = random.Random(0)

    def speech():
        texts = ["a", *(" ".join(dice.choices("abcde", k=dice.randrange(6))) for _ in range(9))]
        times = np.arange(10)
        speakers = np.array(dice.choices(range(4), k=10))
        return Speech(labels=list("wxyz"), speaker=speakers, start=times, end=times + 1, texts=texts)

    for _ in range(100):
        problem = OrcProblem(*tokenize(speech(), speech(), Tokenizer("none", "word")), None)
        choice = np.array(dice.choices(range(4), k=len(problem.edges) - 1))
        assert UntimedSweep(problem)(choice).tolist() == orc._sweep(problem, choice).tolist()


@pytest.mark.parametrize(
    "line",
    [
        "a 1 <NA> 0.0000005 1.0000015 <unk> caf\u00e9",
        " a\t1  Ann +1 2e0 one\u00a0two\x1fthree\u200f four\r",
        "a 1 Ann 1 2",
        "a 2 Ann 1 2 other channel",
        "a 1 Ann 1 2 <o,f0,male> labelled",
        "a 1 Ann 1 2 <> labelled",
        "a 1 Ann 1 2 { one / two }",
        "a 1 Ann 1 2 ignore_time_segment_in_scoring",
        "a 1 Ann 3 2 backwards",
        "a 1 Ann -1 2 early",
        "a 1 Ann nan nan no time",
        "a 1 Ann 1 inf no end",
        "a 1 Ann 1_0 20 no number",
        ";; 1 Ann 1 2 comment",
        "# 1 Ann 1 2 comment",
        ";;mtp:timing=estimated",
    ],
)
def test_stm_is_the_same_by_columns_and_by_lines(line, monkeypatch):
    data = "\n".join([*(f"b 1 Bo {9 - n} 10 Speaker 1: hello there" for n in range(6)), "", line]).encode()
    readings = []
    for fewest in 0, 100:
        monkeypatch.setattr(nist, "_FEWEST_LINES_FOR_COLUMNS", fewest)
        read = mtp.read_transcript(data, format="stm", lenient=True)
        readings.append((read.frame.schema, read.frame.rows(), read.unscored.rows(), read.findings, origins_of(read)))
    assert readings[0] == readings[1]


@pytest.mark.parametrize("confidence", ["", " 0.5"])
@pytest.mark.parametrize(
    "line",
    [
        *("a 1 0.0000005 1.0000015 café", " a\t1  +1 2e0 one‏\r", "b 1 5 9 tie 1.5", "b 1 5 0 none NA"),
        *("b 2 1 2 other", "b 1 1 2 typed 1 non-lex", "b 1 1 2 <alt>", "b 1 1 2 @", "b 1 1 2 two words"),
        *("b 1 1 -2 backwards", "b 1 -1 2 early", "b 1 nan 1 no", "b 1 1 1 no inf", "b 1 1 1", 'b 1 1 1 "so'),
        *(";; 1 1 2 comment", "# 1 1 2 comment", ""),
    ],
)
def test_ctm_is_the_same_by_columns_and_by_lines(line, confidence, monkeypatch):
    data = "\n".join([*(f"b 1 {9 - n} 0.5 w{n}{confidence}" for n in range(6)), line]).encode()
    readings = []
    for fewest in 0, 100:
        monkeypatch.setattr(nist, "_FEWEST_LINES_FOR_COLUMNS", fewest)
        read = mtp.read_transcript(data, format="ctm", lenient=True)
        readings.append((read.frame.schema, read.frame.rows(), read.findings, origins_of(read)))
    assert readings[0] == readings[1]
