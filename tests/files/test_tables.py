import codecs
import csv
import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pivot.errors import InputError
from pivot.inputs.cases import files_in
from pivot.inputs.workbook import Column, Sheet, workbook_bytes
from tests.files.reading import read_records

COLUMNS = ("id", "text")
TABLE = 'id,text\n007,"พิมพ์ ""KT4826"", ด่วน; นะ"\nno,"two\nlines "\n'
ROWS = [{"id": "007", "text": 'พิมพ์ "KT4826", ด่วน; นะ'}, {"id": "no", "text": "two\nlines "}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
YAML = '- id: 007\n  text: พิมพ์ "KT4826", ด่วน; นะ\n- id: no\n  text: |-\n    two\n    lines \n'
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def read(folder, name, content, **options):
    path = Path(folder, name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_records(path, columns=COLUMNS, **options)


def data(*arguments, **options):
    return [record.data for record in read(*arguments, **options)]


def problems(*arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return caught.value.problems


def separated(separator):
    return TABLE.replace("id,", f"id{separator}").replace(',"', f'{separator}"')


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", separated(";")),
        ("a.csv", separated("|")),
        ("a.tsv", separated("\t")),
        ("a.txt", separated("\t")),
        ("a.csv", separated(", ")),
        ("a.csv", "sep=^\n" + separated("^")),
        ("a.CSV", "Cases, by text\nsecond; title\n,\n" + TABLE + ",\n \n"),
        ("a.csv", TABLE.replace("id,text", " ID ,Text*")),
        ("a.csv", TABLE.replace("\nno", "\nid,text\nno")),
        ("a.csv", TABLE.replace('"\n', '",\n')),
        ("a.jsonl", "\n" + LINES.replace('"id"', '"ID"').replace("}\n", "}\n\n")),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.jsonl", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
        ("a.json", LINES),
        ("a.json", json.dumps({"name": "mine", "cases": ROWS})),
        ("a.yml", "cases:\n" + YAML),
        ("a.yaml", yaml.safe_dump_all(ROWS)),
        ("stdin", YAML),
    ],
)
def test_layouts_give_the_same_records(tmp_path, name, content):
    assert data(tmp_path, name, content) == ROWS


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_line_ends_and_unicode_forms_give_the_same_records_and_lines(tmp_path, codec, ending):
    for name, content, lines in [("a.csv", TABLE, [2, 3]), ("a.jsonl", LINES, [1, 2]), ("a.yaml", YAML, [1, 3])]:
        records = read(tmp_path, name, content.replace("\n", ending).encode(codec))
        assert [(record.line(), record.data) for record in records] == list(zip(lines, ROWS, strict=True))


def test_breaks_in_cells_are_kept_where_they_differ_from_the_line_ends(tmp_path):
    rows = data(tmp_path, "a.csv", 'id,text\r\n1,"a\nb"\r\n2,"a\r\nb"\r\n')
    assert [row["text"] for row in rows] == ["a\nb", "a\r\nb"]


@pytest.mark.parametrize("character", "\u2028\u2029\x85\ufeff\xa0")
def test_unusual_breaks_are_ordinary_text(tmp_path, character):
    text = f"a {character} b"
    forms = {"a.jsonl": f'{{"text": "{text}"}}', "a.yaml": f"- text: {text}", "a.csv": f"text\n{text}"}
    for name, content in forms.items():
        assert data(tmp_path, name, content) == [{"text": text}]


def test_numbers_keep_their_spelling(tmp_path):
    for name in ("a.jsonl", "a.json", "a.yaml"):
        assert data(tmp_path, name, '{"id": 1.10, "text": 1e3}') == [{"id": "1.10", "text": "1e3"}]


def test_a_legacy_code_page_is_refused_with_the_option_that_reads_it(tmp_path):
    (problem,) = problems(tmp_path, "a.csv", TABLE.encode("cp874"))
    assert problem.line == 2
    assert "legacy code page" in problem.message
    assert "--encoding cp874" in problem.fix
    assert data(tmp_path, "a.csv", TABLE.encode("cp874"), encoding="Windows-874") == ROWS


@pytest.mark.parametrize("content", [TABLE.encode(), codecs.BOM_UTF8 + TABLE.encode(), TABLE.encode("utf-16")])
def test_the_encoding_option_never_garbles_a_unicode_file(tmp_path, content):
    assert data(tmp_path, "a.csv", content, encoding="cp1252") == ROWS


def test_an_unknown_encoding_is_named(tmp_path):
    assert "'rot13' is not an encoding" in problems(tmp_path, "a.csv", TABLE, encoding="rot13")[0].message


def test_quotes_are_ordinary_in_a_tsv_that_does_not_pair_them(tmp_path):
    assert data(tmp_path, "a.tsv", 'id\ttext\n1\t"Stop" he said\n') == [{"id": "1", "text": '"Stop" he said'}]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "id,text\n1,a,b\n2,b\n3,c,\n", [(2, "3 cells"), (4, "3 cells")]),
        ("a.csv", 'id,text\n1,ok\n2,"open\n3,c\n', [(3, "quote")]),
        ("a.csv", "id,text,Text\n1,a,b\n", [(1, "two columns")]),
        ("a.csv", "\nid,words\n1,a\n", [(2, "text: there is no such column")]),
        ("a.csv", "1,a\n2,b\n", [(1, "which has: 1, a")]),
        ("a.jsonl", '{"id": \n{}\n7\n{"id": 1, "id": 2}', [(1, "not valid JSON"), (3, "not a record"), (4, "twice")]),
        ("a.jsonl", '{"id": 1, "ID": 2}', [(1, "id: this key is given twice")]),
        ("a.json", '[\n{"id": 1,\n"id": 2}]', [(3, "twice")]),
        ("a.json", '[\n{"id": 1},\n]', [(3, "not valid JSON")]),
        ("a.yaml", "- id: 1\n  id: 2\n- 3\n", [(2, "twice"), (3, "not a record")]),
        ("a.yaml", "id: 1\n---\n- id: 2\n- 3\n--- {id: 3}\n", [(4, "not a record")]),
        (
            "a.json",
            '[\n\t{"id": "\\ud83d\\ude00\\/\u2028"},\n\t3\n]\n[\n4]',
            [(3, "not a record"), (6, "not a record")],
        ),
        ("a.yaml", "- id: 1\n- text: a: b\n", [(2, "not valid YAML")]),
        ("a.yaml", "- id: 1\n- text: \x1b\n", [(2, "control character")]),
        ("a.yaml", "- text: !!python/object/apply:print [1]\n", [(1, "not allowed")]),
        ("a.yaml", "- text: ! say KT4826\n", [(1, "Put quotes")]),
        ("a.yaml", "- &a [*a]\n", [(1, "no finished anchor")]),
        ("a.yaml", "text: shared\ncases:\n- id: 1\n", [(1, "outside the records")]),
        ("a.xls", "x", [(None, "Save it as .xlsx")]),
        ("a.xlsx", b"\xd0\xcf\x11\xe0", [(None, "password-protected")]),
        ("a.xlsx", b"PK\x03\x04 cut", [(None, "damaged")]),
    ],
)
def test_faults_are_listed_with_their_lines(tmp_path, name, content, expected):
    found = problems(tmp_path, name, content, required=["text"])
    assert [problem.line for problem in found] == [line for line, _ in expected]
    for problem, (_, words) in zip(found, expected, strict=True):
        assert words in str(problem)


def test_yaml_anchors_and_merges_work(tmp_path):
    content = "- &first {id: 1, text: a}\n- {<<: *first, id: 2}\n"
    assert data(tmp_path, "a.yaml", content) == [{"id": "1", "text": "a"}, {"id": "2", "text": "a"}]


def test_a_folder_gives_its_data_files_in_order(tmp_path):
    wanted = ["a.CSV", "b/z.xlsx", "c.jsonl"]
    for name in [*wanted, "README.md", "~$a.xlsx", ".a.csv", ".git/a.json", "run/run.json", "run/cases.jsonl"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(files_in(tmp_path)) == [tmp_path / name for name in wanted]


_awkward = st.sampled_from([*"\"',;|\t\r\n=#:-{[\\ \u2028\x85\ufeff", "_x000D_", "007", "no", "null", "ก", "😀"])
_texts = st.lists(_awkward | st.characters(codec="utf-8", exclude_characters="\0"), max_size=10).map("".join)


@seeded
@given(st.lists(_texts.filter(str.strip), min_size=1, max_size=3), st.sampled_from(",;\t|"))
@example(["a\r\nb", "\n."], ",")
def test_any_text_comes_back_unchanged_from_every_format(texts, separator):
    rows = [{"id": f"0{number}", "text": text} for number, text in enumerate(texts)]
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([COLUMNS, *(row.values() for row in rows)])
    forms = {
        "a.csv": table.getvalue(),
        "a.json": json.dumps(rows, ensure_ascii=False),
        "a.jsonl": "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
        "a.yaml": yaml.safe_dump(rows),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, content in forms.items():
            assert data(folder, name, content) == rows
        book = Path(folder, "a.xlsx")
        book.write_bytes(
            workbook_bytes([Sheet("Cases", [Column(name) for name in COLUMNS], [list(row.values()) for row in rows])])
        )
        assert [record.data for record in read_records(book, columns=COLUMNS)] == rows


_fragments = st.sampled_from([*"\"',;\t\r\n:-{}[]&*!?|> \\", "id", "text", "<<", "sep=", "- ", ": ", "*a", "&a ", "1"])


@settings(seeded, max_examples=100)
@given(st.lists(_fragments.map(str.encode) | st.binary(max_size=2), max_size=25).map(b"".join))
def test_any_bytes_are_read_or_refused_without_a_crash(content):
    with tempfile.TemporaryDirectory() as folder:
        for name in ("a.csv", "a.json", "a.jsonl", "a.yaml", "a"):
            for start in (b"", b"id\ttext\n"):
                with suppress(InputError):
                    assert all(record.line() >= 1 for record in read(folder, name, start + content))
