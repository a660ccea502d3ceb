"""Text as HTML: users' text, mtp's own sentences, and a model's Markdown."""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from mtp_core.base.wording import printable
from mtp_core.views.wording import capitalised


def visible(value: object) -> object:
    """Users' text, before it is escaped, with its control characters spelled out so that none can reorder the page."""
    if value is None:
        return ""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return "\n".join(map(printable, re.split(r"\r?\n", value.replace("\t", " "))))
    return value


def prose(message: object) -> Markup:
    """One of mtp's sentences, with what it puts in backticks set as code."""
    sentence = str(visible(message))
    if re.match(r"[a-z]+ ", sentence):
        sentence = capitalised(sentence)
    pieces = re.split(r"`([^`]*)`", sentence)
    pieces[1::2] = [Markup("<code>{}</code>").format(code) for code in pieces[1::2]]
    return Markup("").join(pieces)


def markdown(text: object) -> Markup:
    """It gets emphasis, code, lists and tables, but no link, image or HTML of its own."""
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
