import ast

import mtp_core as mtp
from tests.support import ROOT


def test_type_checkers_and_programs_see_the_same_names():
    tree = ast.parse((ROOT / "mtp_core/__init__.py").read_text())
    (typed,) = [node for node in tree.body if isinstance(node, ast.If)]
    assert sorted(alias.name for statement in typed.body for alias in statement.names) == mtp.__all__


def test_every_public_name_loads_and_is_documented():
    page = (ROOT / "docs/library.md").read_text()
    assert [name for name in mtp.__all__ if not getattr(mtp, name).__doc__ or f"`{name}" not in page] == []
