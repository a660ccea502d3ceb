"""The examples in each release's docs still run. One that today's docs have too is run by `tests/test_docs.py`."""

from pathlib import Path

import pytest

from tests import test_docs
from tests.support import load

users_files = test_docs.users_files

# The step that the upgrade notes give for the default normaliser.
UPGRADE_STEPS = {
    'metrics=["wer"], optional_words=True)': 'metrics=["wer"], optional_words=True, normalize="basic")',
    'metrics=["wer"])["wer"].errors == 7': 'metrics=["wer"], normalize="basic")["wer"].errors == 7',
}


def pages_to_run():
    """A block may need what those before it made, so a page is run up to its last block that no later docs have."""
    known = {block for page in test_docs.PAGES for block in test_docs.examples(page)}
    for file in sorted(Path(__file__).parent.glob("*/examples.json"), reverse=True):
        for name, listed in load(file).items():
            blocks = list(map(tuple, listed))
            while blocks and blocks[-1] in known:
                blocks.pop()
            known.update(blocks)
            # It is about the private modules of a checkout.
            if blocks and name != "extending.md":
                yield pytest.param(blocks, id=f"{file.parent.name}-{name}")


@pytest.mark.parametrize("blocks", list(pages_to_run()))
def test_the_examples_run(blocks, users_files, provider, tmp_path_factory):
    page = tmp_path_factory.mktemp("docs") / "page.md"
    text = "".join(f"```{language.replace('yaml', 'sh')}\n{code}\n```\n" for language, code in blocks)
    for old, new in UPGRADE_STEPS.items():
        text = text.replace(old, new)
    page.write_text(text, encoding="utf-8")
    test_docs.test_the_examples_run(page, users_files, provider)
