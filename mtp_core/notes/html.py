"""An HTML page or e-mail as the tree of a Word document, which has the same headings, lists and tables."""

import re
from html.parser import HTMLParser
from typing import Any

from mammoth import documents

from mtp_core.notes.rows import LeftOut

_PAGE = re.compile(r"(?i)\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html|head|body|meta)\b")
_FRAGMENT = re.compile(r"(?i)\s*+<(?:h[1-6]|div|p|ul|ol|table|section|article|main)[\s>]")
_MARKDOWN = re.compile(r"(?m)^(?:#{1,6}|[-*]) ")
_BLOCKS = frozenset(
    """
    address article aside blockquote body caption dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header
    hr li main nav ol p pre section summary table td th tr ul
    """.split()
)
_NO_TEXT = ("script", "style")
_COUNTED = ("b", "strong", "a", "pre", "title", *_NO_TEXT)
_BOLD_STYLE = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")


def is_html(text: str, suffix: str) -> bool:
    """Markdown may open with a tag too."""
    is_fragment = _FRAGMENT.match(text) and not _MARKDOWN.search(text)
    return suffix in (".html", ".htm") or bool(_PAGE.match(text) or is_fragment)


def html_document(text: str) -> tuple[Any, list[LeftOut]]:
    """The tree, and the texts that stand outside the page's flow."""
    reader = _Reader()
    reader.feed(text)
    reader.close()
    reader.end_paragraph()
    return reader.parents[0], reader.margins


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parents: list[Any] = [documents.document([])]
        """The document, and then each open table, row and cell."""
        self.margins: list[LeftOut] = []
        self._runs: list[Any] = []
        self._first_line = 1
        self._open = dict.fromkeys(_COUNTED, 0)
        self._bold_spans: list[bool] = []
        self._lists: list[str] = []
        self._style: str | None = None
        self._opens_item = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        for name in "alt", "title":
            self._margin(attributes.get(name, ""))
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag in self._open:
            self._open[tag] += 1
        elif tag == "span":
            self._bold_spans.append(bool(_BOLD_STYLE.search(attributes.get("style", ""))))
        elif tag == "br":
            self._runs.append(documents.line_break)
        elif attributes.get("type") == "checkbox":
            self._runs.append(documents.checkbox("checked" in attributes))
        elif tag in ("ul", "ol"):
            self._lists.append(tag)
        elif tag == "li":
            self._opens_item = True
        elif re.fullmatch("h[1-6]", tag):
            self._style = f"heading {tag[1]}"
        elif tag in ("table", "tr", "td", "th"):
            self._open_part_of_table(tag, attributes)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag in self._open:
            self._open[tag] = max(self._open[tag] - 1, 0)
        elif tag == "span":
            del self._bold_spans[-1:]
        elif tag in ("ul", "ol"):
            del self._lists[-1:]
        elif tag == "li":
            self._opens_item = False
        elif re.fullmatch("h[1-6]", tag):
            self._style = None
        elif tag == "table":
            self._close_up_to(documents.Table)
            if len(self.parents) > 1:
                self.parents.pop()
        elif tag in ("td", "th") and isinstance(self.parents[-1], documents.TableCell):
            self.parents.pop()

    def handle_data(self, data: str) -> None:
        if any(self._open[tag] for tag in _NO_TEXT):
            return
        if self._open["title"]:
            self._margin(data)
            return
        if not self._runs:
            if not data.strip():
                return
            self._first_line = self.getpos()[0] + data[: len(data) - len(data.lstrip())].count("\n")
        is_bold = self._open["b"] or self._open["strong"] or any(self._bold_spans[-9:])
        for index, line in enumerate(data.split("\n") if self._open["pre"] else [re.sub(r"\s+", " ", data)]):
            run = documents.run([documents.text(line)], is_bold=is_bold)
            self._runs += [documents.line_break] * bool(index)
            self._runs.append(documents.hyperlink([run]) if self._open["a"] else run)

    def handle_comment(self, data: str) -> None:
        if not data.startswith("["):  # Outlook's conditions hold markup.
            self._margin(data)

    def end_paragraph(self) -> None:
        if not self._runs:
            return
        numbering = None
        if self._opens_item:
            numbering = documents.numbering_level(max(len(self._lists) - 1, 0), self._lists[-1:] == ["ol"])
        paragraph = documents.paragraph(self._runs, None, self._style, numbering)
        paragraph.line_number = self._first_line
        # Text between a table's cells is shown outside the table.
        holders = (documents.Document, documents.TableCell)
        next(parent for parent in reversed(self.parents) if isinstance(parent, holders)).children.append(paragraph)
        self._runs, self._opens_item = [], False

    def _open_part_of_table(self, tag: str, attributes: dict[str, str]) -> None:
        """End tags of rows and cells are optional."""
        if tag != "table" and len(self.parents) == 1:
            return
        if tag == "table":
            self._close_up_to(documents.TableCell)
            self._descend(documents.table([]))
            return
        if tag == "tr" or isinstance(self.parents[-1], documents.Table):
            self._close_up_to(documents.Table)
            self._descend(documents.table_row([]))
        if tag != "tr":
            self._close_up_to(documents.TableRow)
            spans = (attributes.get(name, "")[:4] for name in ("colspan", "rowspan"))
            self._descend(documents.table_cell([], *(max(int(span), 1) if span.isdecimal() else 1 for span in spans)))

    def _descend(self, element: Any) -> None:
        self.parents[-1].children.append(element)
        self.parents.append(element)

    def _close_up_to(self, kind: type) -> None:
        while len(self.parents) > 1 and not isinstance(self.parents[-1], kind):
            self.parents.pop()

    def _margin(self, text: str) -> None:
        if text.strip():
            self.margins.append(LeftOut(self.getpos()[0], " ".join(text.split()), "margin"))
