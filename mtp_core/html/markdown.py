"""A model's Markdown as HTML. It gets emphasis, code, lists and tables, but no link, image or HTML of its own."""

from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from mtp_core.html.text import visible


def markdown(text: object) -> Markup:
    parser = _parser()
    tokens = parser.parse(str(visible(text)))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"  # Below the page's own headings.
        _keep_stars_in_words(token.children or [])
    return Markup(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    rules = ["emphasis", "backticks", "escape", "newline", "list", "heading", "fence", "blockquote", "table"]
    return MarkdownIt("zero", {"breaks": True}).enable(rules)


def _keep_stars_in_words(tokens: Sequence[Token]) -> None:
    """Markdown reads `2*3*4` as emphasis, which would show as 234."""
    is_literal = []
    for index, token in enumerate(tokens):
        if token.type == "em_open":
            is_literal.append(index > 0 and tokens[index - 1].content[-1:].isalnum())
            keeps_star = is_literal[-1]
        else:
            keeps_star = token.type == "em_close" and is_literal.pop()
        if keeps_star:
            token.type, token.content = "text", token.markup
