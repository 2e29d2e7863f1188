import datetime
import zipfile

import openpyxl
import pytest

from pivot.errors import InputError
from pivot.inputs.workbook import Column, Sheet, defuse, instructions, workbook_bytes
from tests.files.reading import read_records


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    return book


def read(path):
    return read_records(path, columns=("id", "text"), required=("text",))


def test_written_cells_are_text_with_drop_downs(path):
    columns = [Column("id", choices=["a", "b"]), Column("text", 60, wrap=True)]
    rows = [[7, "=1+1"], ["#N/A", "bell\x07 \ud83d"]]
    path.write_bytes(workbook_bytes([instructions("Read me", ["text", "id"]), Sheet("Cases", columns, rows)]))
    book = openpyxl.load_workbook(path)
    page = book["Cases"]
    assert {(cell.data_type, cell.number_format) for row in page for cell in row} == {("s", "@")}
    assert (page.column_dimensions["B"].width, page["B2"].alignment.wrap_text) == (60, True)
    (rule,) = page.data_validations.dataValidation
    assert "A2" in rule.sqref
    assert (rule.type, rule.formula1) == ("list", '"a,b"')
    assert [list(record.data.values()) for record in read(path)] == [["7", "=1+1"], ["#N/A", "bell\x07 \ud83d"]]


def test_text_too_long_for_a_cell_is_visibly_cut(path):
    path.write_bytes(workbook_bytes([Sheet("Cases", [Column("text")], [["a" * 40_000]])]))
    text = read(path)[0].data["text"]
    assert len(text) == 32_767
    assert text.endswith("[cut: too long for a cell]")


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (7, "000", "007"),
        (45.0, "General", "45"),
        (0.15, "0%", "15%"),
        (1200, "#,##0.00", "1,200.00"),
        (True, "@", "TRUE"),
    ],
)
def test_numbers_are_read_as_the_cell_shows_them(path, value, style, shown):
    book = book_of(Cases=[["text"], [value]])
    book["Cases"]["A2"].number_format = style
    book.save(path)
    assert read(path)[0].data == {"text": shown}


def test_cells_whose_text_is_lost_are_errors_only_in_wanted_columns(path):
    day = datetime.date(2025, 1, 2)
    rows = [["id", "text", "added"], [1, "fine", day], [2, day], [3, "=1+1"], [4, "#NAME?"], [10**17, "long"]]
    book_of(Cases=rows).save(path)
    with pytest.raises(InputError) as caught:
        read(path)
    found = [(problem.line, problem.field) for problem in caught.value.problems]
    assert found == [(3, "text"), (4, "text"), (5, "text"), (6, "id")]


def test_every_visible_sheet_with_a_header_is_read(path):
    table = [["My cases"], [], ["ID", "Text"], ["shared", "a"], [None, "b"]]
    book = book_of(Notes=[["text"], ["about this"]], Thai=table, Old=table, Spanish=[["text", "id"], ["c", "es"]])
    book["Old"].sheet_state = "hidden"
    book["Thai"].merge_cells("A4:A5")
    book.save(path)
    found = [(record.file.removeprefix(str(path)), record.line(), record.data["id"]) for record in read(path)]
    assert found == [("[Thai]", 4, "shared"), ("[Thai]", 5, "shared"), ("[Spanish]", 2, "es")]


def test_shared_strings_are_read_as_excel_writes_them(path, tmp_path):
    book_of(Cases=[["text"], ["PLACE"]]).save(tmp_path / "plain.xlsx")
    strings = (
        '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><r><t>a_x000D_</t></r>'
        "<r><t>_x005F_x000D_</t></r><rPh><t>reading aid</t></rPh></si></sst>"
    )
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(path, "w") as shared:
        for name in set(plain.namelist()) - {"xl/sharedStrings.xml"}:
            part = plain.read(name).decode().replace('t="inlineStr"><is><t>PLACE</t></is>', 't="s"><v>0</v>')
            entry = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
            shared.writestr(name, part.replace("</Types>", entry))
        shared.writestr("xl/sharedStrings.xml", strings)
    assert read(path)[0].data == {"text": "a\r_x000D_"}


def test_only_cells_that_would_run_are_defused():
    risky = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\tx", "\rx", "  =1", "＝1"]
    assert [defuse(text) for text in risky] == [f"'{text}" for text in risky]
    assert [defuse(text) for text in ("", "a=1", "ก")] == ["", "a=1", "ก"]
