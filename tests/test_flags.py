"""The library's messages name arguments, and the command's name flags."""

import inspect
import re
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.flags import for_the_caller


@pytest.mark.parametrize(
    ("flag", "argument"),
    [
        ("`--allow-remote`", "`allow_remote`"),
        ("`--from text`", '`format="text"`'),
        ("`--unit char`", '`unit="char"`'),
        ("`--unit time=ms`", '`units={"time": "ms"}`'),
        ("`--recording ID`", "`Transcript.select(ID)`"),
    ],
)
def test_a_flag_becomes_its_argument(flag, argument):
    assert str(mtp.UsageError(f"give {flag}")) == f"give {argument}"


def test_one_fault_is_worded_for_each_caller(run):
    Path("call.xyz").write_text("Some words.")
    assert "`--from text`" in run("import", "call.xyz").err
    with pytest.raises(mtp.InvalidInput) as raised:
        mtp.read_transcript("call.xyz")
    assert '`format="text"`' in raised.value.findings[0].message
    assert "--" not in str(raised.value)


def test_every_flag_in_a_message_names_a_public_argument():
    functions = [value for name in mtp.__all__ if inspect.isfunction(value := getattr(mtp, name))]
    known = {name for function in functions for name in inspect.signature(function).parameters}
    known |= {*mtp.Judge.model_fields, *mtp.__all__, *re.findall(r"^ +(\w+):", mtp.score.__doc__, re.MULTILINE)}
    flags = set()
    for file in Path(mtp.__file__).parent.rglob("*.py"):
        flags.update(re.findall(r"`--[a-z][^`\n]*`", file.read_text(encoding="utf-8")))
    names = {re.match(r"`([\w-]+)", for_the_caller(flag))[1] for flag in flags}
    assert len(names) > 20
    assert names - known == {"--format", "openssl"}
