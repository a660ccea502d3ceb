"""Files that share one frame give what each gives alone."""

import polars as pl
import pytest

import mtp_core as mtp
from mtp_core.scoring.pairing import reference_digest
from mtp_core.transcripts import reading
from mtp_core.transcripts.formats import parquet
from mtp_core.transcripts.frame import SCHEMA

FILES = {
    "by-the-clock.txt": "[Ann] 14:03:10\nGood morning.\n\n[Bo] 14:03:15\nHello there.\n",
    "ignored.stm": "ignored 1 Ann 5 6 later\nignored 1 Bo 0 1 first\nignored 1 x 2 3 ignore_time_segment_in_scoring\n",
    "no-ends.csv": "start,speaker,text\n30,Ann,we can ship it\n31,Bo,not yet\n",
    "prose.txt": "One line.\nAnd another.\n",
    "words.ctm": "words 1 0 0.3 one\nwords 1 2 0.3 two\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    for name, text in FILES.items():
        (tmp_path / "files" / name).write_text(text)
    return tmp_path / "files"


@pytest.mark.parametrize("fewest_bytes", [0, 60, 20_000])
def test_a_folder_and_a_mapping_hold_the_rows_of_each_file(folder, fewest_bytes, monkeypatch):
    files = sorted(folder.iterdir())
    alone = [mtp.read_transcript(file) for file in files]
    assert alone[0].frame["start"][0] == 0
    monkeypatch.setattr(reading, "_FEWEST_BYTES_FOR_OWN_FRAME", fewest_bytes)
    for source in folder, {file.stem: file for file in reversed(files)}:
        whole = mtp.read_transcript(source)
        assert whole.frame.rows() == [row for one in alone for row in one.frame.rows()]
        assert whole.unscored.rows() == [("ignored", 2_000_000, 3_000_000)]


@pytest.mark.parametrize("names", [list(FILES), ["by-the-clock.txt", "no-ends.csv"]])
def test_a_pairs_file_scores_each_meeting_as_if_alone(folder, names):
    rows = [f"{name},x,files/{name},files/no-ends.csv,{offset}" for offset, name in enumerate(names)]
    (folder.parent / "pairs.csv").write_text("\n".join(["meeting,system,reference,hypothesis,offset_s", *rows]))
    options = {"metrics": ["wer"] if "prose.txt" in names else ["wer", "der"], "normalize": "basic"}
    (scores,) = mtp.score_pairs(folder.parent / "pairs.csv", **options)
    for offset, name in enumerate(names):
        alone = mtp.score(folder / name, folder / "no-ends.csv", offset_s=offset, **options)
        assert scores.recordings[name] == alone.metrics
    assert scores.reference_digest == reference_digest(mtp.read_transcript(folder / name) for name in names)


ROW = {"recording": "a", "speaker": "Ann", "start": 5, "end": 9, "text": "hi", "timing": "exact", "words": []}
WORD = {"text": "hi", "start": 5, "end": 9}


@pytest.mark.parametrize(
    "change",
    [
        *({}, {"recording": "0"}, {"recording": ""}, {"recording": None}, {"id": "x"}),
        *({"speaker": name} for name in (None, "", "Ann ", "Ann\u00a0", "Bo")),
        *({"text": text} for text in (None, "", " hi", "a  b", "a\x1fb", "a\u200f", "caf\u00e9")),
        *({"timing": timing} for timing in (None, "estimated", "none", "other")),
        *({"start": None}, {"end": None}, {"end": 5}, {"end": 4}, {"end": 10**17}, {"start": -(2**63)}),
        {"start": None, "end": None, "timing": "none"},
        *({"words": words} for words in (None, [WORD], [None], [WORD | {"text": " "}], [WORD | {"end": None}])),
    ],
)
@pytest.mark.parametrize("text", ["hi", ""])
def test_a_frame_is_the_same_by_columns_and_by_rows(change, text, monkeypatch):
    row = ROW | {"text": text}
    frame = pl.DataFrame([row | {"start": 7}, row | change, row], schema=SCHEMA)
    readings = []
    for fewest in 0, 100:
        monkeypatch.setattr(parquet, "_FEWEST_ROWS_FOR_COLUMNS", fewest)
        read = mtp.read_transcript(frame, lenient=True)
        readings.append((read.frame.schema, read.frame.rows(), read.recordings, read.findings))
    assert readings[0] == readings[1]
