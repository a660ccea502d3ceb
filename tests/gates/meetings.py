"""Small corpora for the tests of gates."""

from pathlib import Path

SAID = "one two three four five six seven eight nine ten"


def write_meeting(name, **wrong_words):
    """A reference of ten words in `refs/`, and for each system a transcript with that many of them wrong."""
    for folder, wrong in {"refs": 0, **wrong_words}.items():
        words = ["banana"] * wrong + SAID.split()[wrong:]
        Path(folder).mkdir(exist_ok=True)
        Path(folder, f"{name}.stm").write_text(f"{name} 1 Ann 0 5 {' '.join(words)}\n")


def write_notes(name, **is_invented):
    Path("talks").mkdir(exist_ok=True)
    turns = "0 5 We ship the blue release on Friday.", "5 9 The lawyers bought 300 giraffes."
    Path("talks", f"{name}.stm").write_text("".join(f"{name} 1 Ann {turn}\n" for turn in turns))
    for folder, invented in is_invented.items():
        lines = ["# Summary", "- We ship the blue release on Friday."]
        if invented:
            lines.append("- The lawyers bought 400 giraffes.")
        Path(folder).mkdir(exist_ok=True)
        Path(folder, f"{name}.md").write_text("\n".join(lines))
