"""The library's messages name arguments, and the command's name flags."""

import inspect
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.options import naming_flags, option, same_caller


@pytest.mark.parametrize(
    ("given", "flag", "argument"),
    [
        ({"name": "allow_remote"}, "`--allow-remote`", "`allow_remote`"),
        ({"name": "format", "value": "text", "flag": "--from"}, "`--from text`", '`format="text"`'),
        ({"name": "units", "value": {"time": "ms"}, "flag": "--unit"}, "`--unit time=ms`", '`units={"time": "ms"}`'),
    ],
)
def test_an_option_is_spelt_for_its_caller(given, flag, argument):
    with naming_flags():
        assert option(**given) == flag
    assert option(**given) == argument


def test_a_pool_spells_as_its_caller_does():
    with naming_flags(), ThreadPoolExecutor(1, initializer=same_caller()) as pool:
        assert pool.submit(option, "lenient").result() == "`--lenient`"


def test_a_value_that_resembles_a_flag_is_reported_as_it_was_given():
    with pytest.raises(mtp.UsageError, match="`--max`"):
        mtp.score(b"Some words.", b"Some words.", normalize="--max")


def test_one_fault_is_worded_for_each_caller(run):
    Path("call.xyz").write_text("Some words.")
    assert "`--from text`" in run("import", "call.xyz").err
    with pytest.raises(mtp.InvalidInput) as raised:
        mtp.read_transcript("call.xyz")
    assert '`format="text"`' in raised.value.findings[0].message
    assert "--" not in str(raised.value)


def test_every_option_in_a_message_is_a_public_argument():
    functions = [value for name in mtp.__all__ if inspect.isfunction(value := getattr(mtp, name))]
    known = {name for function in functions for name in inspect.signature(function).parameters}
    known |= {*mtp.Judge.model_fields, *re.findall(r"^ +(\w+):", mtp.score.__doc__, re.MULTILINE)}
    names = set()
    for file in Path(mtp.__file__).parent.rglob("*.py"):
        names.update(re.findall(r"""\boption\(["'](\w+)""", file.read_text(encoding="utf-8")))
    assert len(names) > 20
    assert names <= known
