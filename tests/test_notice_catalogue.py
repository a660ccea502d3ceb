"""The rule ids in the source and those under `x-notices` agree.

An id is found in two ways, neither of which depends on a file's or a helper's name: as the text given for any
parameter called `rule`, and as a hyphenated word in a module that makes notices, which covers tables of checks.
"""

import ast
import re

import pytest

from contracts.generator import sources
from mtp_core.transcripts.formats import FORMATS
from tests.support import ROOT, load

NOTICES = sources.notices().keys()
HYPHENATED = re.compile(r"(?!x-)[a-z]+(-[a-z]+)+")
# Words that stand beside notices, or where a rule id could, and are none.
OTHER_WORDS = {*FORMATS, "commonmark", "meeting-transcription-proof", "non-lex", "off-screen", "piper-tts"}


def called_name(call):
    return ast.unparse(call.func).rpartition(".")[2]


def rule_positions(nodes):
    """For each function with a parameter called `rule`, its name and that parameter's position."""
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            parameters = [parameter.arg for parameter in node.args.args if parameter.arg != "self"]
            if "rule" in parameters:
                yield node.name, parameters.index("rule")


def rule_arguments(call, positions):
    for keyword in call.keywords:
        if keyword.arg == "rule":
            yield keyword.value
    for name, position in positions:
        if name == called_name(call):
            yield from call.args[position : position + 1]


def named_constants(nodes):
    """Maps the name of each upper-case constant to its value."""
    constants = {}
    for node in nodes:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper():
            constants[ast.unparse(node.targets[0])] = node.value
    return constants


def texts(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def rule_ids(programs):
    modules = [list(ast.walk(ast.parse(program))) for program in programs]
    positions = set()
    for nodes in modules:
        positions.update(rule_positions(nodes))
    found = set()
    for nodes in modules:
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        constants = named_constants(nodes)
        for call in calls:
            arguments = [constants.get(ast.unparse(given), given) for given in rule_arguments(call, positions)]
            found.update(text for text in texts(arguments) if re.fullmatch("[a-z-]+", text))
        if {"Finding", "Notice", "refusal"} & set(map(called_name, calls)):
            found.update(filter(HYPHENATED.fullmatch, texts(nodes)))
    return found


@pytest.fixture(scope="module")
def ids_in_source():
    files = [*ROOT.glob("mtp_core/**/*.py"), *ROOT.glob("cli/**/*.py")]
    return rule_ids(file.read_bytes() for file in files) - OTHER_WORDS


@pytest.fixture(scope="module")
def finding_ids():
    ids = set()
    for contract in ROOT.glob("contracts/*.schema.json"):
        ids.update(load(contract).get("x-rules", ()))
    return ids


def test_every_id_in_the_source_is_listed(ids_in_source, finding_ids):
    assert ids_in_source - NOTICES - finding_ids == set()


def test_every_listed_id_is_in_the_source(ids_in_source):
    # The readers of transcripts and notes pass these findings of the JSON parser on as notices.
    passed_on = {"duplicate-key", "lone-surrogate", "number-finite"}
    assert NOTICES - ids_in_source - passed_on == set()


@pytest.mark.parametrize(
    "source",
    [
        "Notice(rule='new', message='text')",
        "def warn(self, line, rule): ...\ndraft.warn(1, 'new')",
        "_RULE = 'new'\nNotice(rule=_RULE)",
    ],
)
def test_a_new_id_is_found(source):
    assert rule_ids([source]) == {"new"}


def test_a_new_id_is_found_in_a_table():
    assert rule_ids(["for rule, text in [('new-id', 'some text')]: Notice(rule=rule)"]) == {"new-id"}
