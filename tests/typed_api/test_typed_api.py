"""The public functions as a user's editor and type checker see them."""

import inspect
import json
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest

import mtp_core as mtp
from tests.support import ROOT
from tests.typed_api import user_program

PROGRAM = Path(user_program.__file__)
FUNCTIONS = [name for name in mtp.__all__ if inspect.isfunction(getattr(mtp, name))]
RETURN_DOCUMENTS = re.findall(r'^ +"(\w+)": (?:mtp\.|scenario,)', PROGRAM.read_text(), re.MULTILINE)


def return_type(name):
    return str(inspect.signature(getattr(mtp, name)).return_annotation)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("MTP_CACHE", str(folder / "cache"))
        return user_program.results()


def test_the_program_calls_every_public_function():
    assert [name for name in FUNCTIONS if f"mtp.{name}(" not in PROGRAM.read_text()] == []


def test_mypy_reports_the_mistakes_and_nothing_else():
    expected = set()
    for number, line in enumerate(PROGRAM.read_text().splitlines(), 1):
        if comment := re.search(r"# error: (\S+)$", line):
            expected.add((number, comment[1]))
    # As for an installed package, errors inside the library are not the user's.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "--output=json", os.fspath(PROGRAM)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert {(report["line"], report["code"]) for report in reports if report["severity"] == "error"} == expected


@pytest.mark.parametrize("name", RETURN_DOCUMENTS)
def test_a_result_fits_its_model_and_its_typed_dict(results, name):
    result = results[name]
    verdict = mtp.validate(result)
    assert verdict.errors == []
    title = mtp.load_schema(verdict.contract)["title"]
    model = getattr(import_module(f"mtp_models.{verdict.contract}"), title)
    typed_dict = getattr(import_module(f"mtp_models.dicts.{verdict.contract}"), title)
    assert model.model_validate(result).to_document() == result
    assert result.keys() - typed_dict.__annotations__.keys() == set()
    assert title in return_type(name)


def test_every_function_that_returns_a_typed_dict_has_its_result_checked(results):
    assert sorted(results) == sorted(RETURN_DOCUMENTS)
    assert [name for name in FUNCTIONS if "mtp_models.dicts" in return_type(name) and name not in results] == []


def test_only_a_json_schema_is_returned_as_an_untyped_dict():
    assert [name for name in FUNCTIONS if re.search(r"\bAny\b|JsonObject", return_type(name))] == ["load_schema"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_gives_every_argument(name):
    function = getattr(mtp, name)
    described = re.findall(r"^ +\**(\w+):", inspect.getdoc(function), re.MULTILINE)
    arguments = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD and parameter.name not in described:
            # `**options: Unpack[Options]` may be described one option at a time.
            (options,) = get_args(parameter.annotation)
            arguments += options.__annotations__
        else:
            arguments.append(parameter.name)
    assert [argument for argument in arguments if argument not in described] == []
