"""Transcripts written in a line, and the metrics as their definitions state them."""

from fractions import Fraction
from itertools import permutations, product

import mtp_core as mtp


def seglst(*segments, recording="m"):
    """Each segment is speaker, start, end and words."""
    keys = "speaker", "start_time", "end_time", "words"
    return [{"session_id": recording, "words": "x"} | dict(zip(keys, segment, strict=False)) for segment in segments]


def scored(reference, hypothesis, metric, **options):
    return mtp.score(seglst(*reference), seglst(*hypothesis), metrics=[metric], **options)[metric]


def timed_words(segments):
    """For each segment in start order: its speaker, and each word with its interval."""
    result = []
    for speaker, start, end, text in sorted(segments, key=lambda segment: segment[1]):
        start, step = Fraction(str(start)), (Fraction(str(end)) - Fraction(str(start))) / len(text.replace(" ", ""))
        words = []
        for word in text.split():
            words.append((word, start, start := start + step * len(word)))
        result.append((speaker, words))
    return result


def streams(segments):
    by_speaker = {}
    for speaker, words in timed_words(segments):
        by_speaker.setdefault(speaker, []).extend(words)
    return list(by_speaker.values())


def edit_matrix(reference, hypothesis, collar=None):
    rows = [list(range(len(hypothesis) + 1))]
    for said, start, end in reference:
        row = [rows[-1][0] + 1]
        for j, (heard, first, last) in enumerate(hypothesis):
            may_pair = collar is None or start - collar < (first + last) / 2 < end + collar
            row.append(min(row[-1] + 1, rows[-1][j + 1] + 1, rows[-1][j] + (said != heard if may_pair else 2)))
        rows.append(row)
    return rows


def distance(reference, hypothesis, collar=None):
    return edit_matrix(reference, hypothesis, collar)[-1][-1]


def cp_errors(reference, hypothesis, collar=None):
    said, heard = streams(reference), streams(hypothesis)
    said, heard = said + [[]] * (len(heard) - len(said)), heard + [[]] * (len(said) - len(heard))
    costs = [[distance(ours, theirs, collar) for theirs in heard] for ours in said]
    return min(sum(costs[row][column] for row, column in enumerate(order)) for order in permutations(range(len(said))))


def orc_errors(reference, hypothesis, collar=None):
    segments, heard = [words for _, words in timed_words(reference)], streams(hypothesis) or [[]]
    return min(
        sum(
            distance(
                [word for words, to in zip(segments, choice, strict=True) if to == k for word in words], stream, collar
            )
            for k, stream in enumerate(heard)
        )
        for choice in product(range(len(heard)), repeat=len(segments))
    )


def traced_pairs(reference, hypothesis):
    cost = edit_matrix(*([(word, 0, 0) for word in side] for side in (reference, hypothesis)))
    i, j, pairs = len(reference), len(hypothesis), []
    while i and j:
        if cost[i][j] == cost[i][j - 1] + 1:
            j -= 1
        elif cost[i][j] == cost[i - 1][j] + 1:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]
