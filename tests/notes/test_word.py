import io
import zipfile

import pytest

import mtp_core as mtp
from mtp_core.notes.reading import read_notes

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
# German Word names its styles so.
STYLES = f"""<w:styles {NAMESPACE}>
<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style></w:styles>"""
NUMBERING = f"""<w:numbering {NAMESPACE}><w:abstractNum w:abstractNumId="0">
<w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/></w:lvl><w:lvl w:ilvl="1"><w:numFmt w:val="bullet"/></w:lvl>
</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>"""


def document(*body, styles=STYLES):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {NAMESPACE}><w:body>{''.join(body)}</w:body></w:document>")
        archive.writestr("word/styles.xml", styles)
        archive.writestr("word/numbering.xml", NUMBERING)
    return saved.getvalue()


def paragraph(text, properties="", run=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def heading(text):
    return paragraph(text, '<w:pStyle w:val="berschrift1"/>')


def bullet(text, level=0):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>')


def table(*rows):
    def cell(content):
        if not content.startswith("<"):
            content = paragraph(content)
        return f"<w:tc>{content}</w:tc>"

    return "<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>"


def rows(*body):
    notes = read_notes(document(*body))
    return [(row.section.split("_")[0], row.text, row.owner, row.due) for row in notes.rows]


def test_styles_lists_and_tracked_changes():
    assert rows(
        paragraph("Our next steps", run="<w:b/>"),
        bullet("Mina"),
        bullet("Book a room", level=1),
        heading("Budget 2026"),
        "<w:p><w:del><w:r><w:t>Not so. </w:t></w:r></w:del><w:ins><w:r><w:t>It grows.</w:t></w:r></w:ins></w:p>",
        bullet("Rent rises. Pay does not."),
    ) == [
        ("action", "Book a room", "Mina", None),
        ("summary", "It grows.", None, None),
        ("summary", "Rent rises. Pay does not.", None, None),
    ]


def test_a_table_has_a_task_in_each_row_and_a_merged_owner_has_each_task():
    mina = '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + paragraph("Mina")
    same = "<w:tcPr><w:vMerge/></w:tcPr><w:p/>"
    tasks = table(["Owner", "Task", "Due"], [mina, "Book a room", "Monday"], [same, "Call Omar", ""])
    assert rows(heading("Action items"), tasks) == [
        ("action", "Book a room", "Mina", "Monday"),
        ("action", "Call Omar", "Mina", None),
    ]


def test_a_table_with_no_head_keeps_its_first_row():
    assert rows(heading("Tasks"), table(["Book a room", "Mina", "Monday"], ["Call Omar", "Lena", "TBD"])) == [
        ("action", "Book a room", "Mina", "Monday"),
        ("action", "Call Omar", "Lena", None),
    ]


def test_a_table_that_lays_out_the_page():
    minutes = table(["Attendees", "Mina, Omar"], ["Decisions", bullet("Ship it") + bullet("Hire Lena")])
    assert rows(minutes) == [("decisions", "Ship it", None, None), ("decisions", "Hire Lena", None, None)]


@pytest.mark.parametrize(
    ("styles", "rule"),
    [
        (lambda: " " * 17 * 2**20, "input-limit"),
        (lambda: "<a>" + "<b/>" * 500_000 + "</a>", "input-limit"),
        (lambda: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "damaged"),
    ],
)
def test_a_bomb_in_any_part_is_refused(styles, rule):
    with pytest.raises(mtp.InvalidInput) as refusal:
        read_notes(document(paragraph("Hello."), styles=styles()))
    assert refusal.value.findings[0].rule == rule
