"""Invented meetings with word times, systems that mishear them, and a reviewer who does not."""

import random
from pathlib import Path

VOCABULARY = (
    "the and of that we you it this have kiln door hinge ferry ticket budget winter plan market paint roof".split()
)


def spoken(minutes=20, meetings=("monday", "tuesday")):
    """Rows of meeting, start, end and word."""
    dice, rows = random.Random(0), []
    for meeting in meetings:
        time = 1.0
        while time < 60 * minutes:
            rows.append((meeting, round(time, 2), round(time + 0.3, 2), dice.choice(VOCABULARY)))
            time += dice.choices([0.35, 1.2], [9, 1])[0]
    return rows


def misheard(rows, share, seed):
    dice = random.Random(seed)
    return [(*row[:3], dice.choice(["fairy", "roots", "plant"])) if dice.random() < share else row for row in rows]


def ctm(path, rows):
    Path(path).write_text(
        "".join(f"{meeting} 1 {start} {end - start:.2f} {word}\n" for meeting, start, end, word in rows)
    )
    return path


def answered(review, rows):
    for item in review["items"]:
        own = [
            row
            for row in rows
            if row[0] == item["meeting"] and item["start_s"] <= (row[1] + row[2]) / 2 < item["end_s"]
        ]
        item["answer"] = " ".join(row[3] for row in own)
    return review
