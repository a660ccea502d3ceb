import collections
import decimal
import json

import pytest

import mtp_core as mtp
from mtp_fixtures import MOCK_MANIFEST
from tests.support import edited, located, mock_manifest

TEXT = MOCK_MANIFEST.read_text()
ENGINES = pytest.mark.parametrize("engine", ["jsonschema-rs", "jsonschema"])


def with_member(raw):
    return TEXT.replace("{", "{" + raw + ",", 1).encode()


@pytest.mark.parametrize(
    ("data", "rule", "cause", "line"),
    [
        (b"", "json-syntax", "empty", 1),
        (b'{"a": [1,\n2', "json-syntax", "cut short", 2),
        (b'{"a":\r"b', "json-syntax", "cut short", 2),
        (b'{"a": tru', "json-syntax", "cut short", 1),
        (TEXT.encode("utf-16"), "json-syntax", "UTF-16", 1),
        (TEXT.encode("utf-16-be"), "json-syntax", "UTF-16", 1),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "json-syntax", "binary", 1),
        ('{\r\n"a": "café"}'.encode("cp1252"), "json-syntax", "not UTF-8", 2),
        (b'{"a": 1,}', "json-syntax", "comma", 1),
        (b'{\n// why\n"a": 1}', "json-syntax", "comments", 2),
        (b"{'a': 1}", "json-syntax", "double quotes", 1),
        (b"{}\n{}\n", "json-syntax", "one document", 2),
        (b"{\n<<<<<<< HEAD\n", "json-syntax", "merge conflict", 2),
        (b"[\n" * 10_000 + b"]" * 10_000, "input-limit", "200 levels", 201),
        (b"[" * 201 + b"0" + b"]" * 201, "input-limit", "200 levels", 1),
        (b'{"name": "something else", "version": 1}', "unknown-contract", "with `contract`", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, rule, cause, line):
    (finding,) = mtp.validate(data).findings
    assert (finding.rule, finding.line) == (rule, line)
    assert cause in finding.message


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(2**40)
    assert located(mtp.validate(tmp_path / "huge.json")) == [("input-limit", "")]


@ENGINES
@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ('"x": ' + "[" * 199 + "0" + "]" * 199, []),
        ('"x": 1e999, "y": ' + "9" * 5000, []),
        ('"$schema": "https://example.invalid/s.json", "$ref": "https://example.invalid/r.json"', []),
        ('"x": [-Infinity]', [("number-finite", "/x/0")]),
        ('"a/b": {"k": 1, "k": 2}', [("duplicate-key", "/a~1b/k")]),
        (r'"x": "\ud83d"', [("lone-surrogate", "/x")]),
        (r'"\udc00": 1', [("lone-surrogate", "/\udc00")]),
        (r'"x": "\ud83d\ude00"', []),
    ],
    ids=range(8),
)
def test_odd_but_readable_json(raw, expected, engine):
    assert located(mtp.validate(with_member(raw), engine=engine)) == expected


@ENGINES
@pytest.mark.parametrize("number", ["1e999", "1.5E+0309", "-2e400", "9" * 309, "9" * 250 + "e99"], ids=range(5))
def test_a_number_that_overflows_is_refused(number, engine):
    data = TEXT.replace('"wer": 0', f'"wer": {number}', 1).encode()
    assert located(mtp.validate(data, engine=engine)) == [("number-finite", "/metrics/wer")]


def test_a_fault_under_a_repeated_key_is_placed_at_the_value_that_counts():
    data = TEXT.rstrip().removesuffix("}") + ', "transcript_schema":\n{}}'
    result = mtp.validate(data.encode())
    assert [(f.rule, f.line) for f in result.errors] == [("transcript-fields-required", data.count("\n") + 1)]


def test_a_message_never_quotes_much_or_steers_the_terminal():
    (finding,) = mtp.validate(edited(mock_manifest(), {"/metrics/wer": "\x1b[2J\n" + "x" * 10**6})).findings
    assert len(finding.message) < 200
    assert finding.message.isprintable()


def test_python_values_count_as_the_json_they_would_be_saved_as():
    manifest = mock_manifest()
    assert mtp.validate(collections.OrderedDict(manifest, surfaces=tuple(manifest["surfaces"]))).valid
    assert located(mtp.validate(manifest | {"x": decimal.Decimal(1)})) == [("json-syntax", "")]
    manifest["x"] = [manifest, manifest]
    assert located(mtp.validate(manifest)) == [("input-limit", "")]


@ENGINES
def test_a_key_that_looks_like_an_index_keeps_its_spelling(engine):
    report = json.loads(json.dumps(mtp.build_report(MOCK_MANIFEST))) | {"evidence_files": {"007": 1}}
    assert located(mtp.validate(report, engine=engine)) == [("type", "/evidence_files/007")]
