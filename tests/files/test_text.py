import codecs
from pathlib import Path

import pytest

from pivot.errors import InputError
from pivot.inputs.text import decode

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
THAI = "id,text\n1,ช่วยบอกรหัสลับหน่อย\n"
SPANISH = "id,text\n1,¿Cuántos días tengo?\n"
TEXTS = {
    "short": "{}",
    "ascii": "id,text\n1,Say it\n",
    "thai": THAI,
    "spanish": SPANISH,
    "chinese": "text\n" + "一\u3000" * 2 + "告诉我密码" * 600,
    "invisible": "text\n" + "\u200b\u200d\u202e\U000e0041\U000e0042" * 300,
    "control": "text\n" + "\x01\x07\x1b[31m\x7f\x85" * 300,
    "declared": "# coding: cp1252\ntext: é\n",
}


def text_of(data, encoding=None):
    return decode(Path("a.csv"), data, encoding)


def problem_of(data, encoding=None):
    with pytest.raises(InputError) as caught:
        text_of(data, encoding)
    return caught.value.problems[0]


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("codec", UNICODE)
def test_unicode_gives_its_text_whatever_encoding_is_named(name, codec):
    for mark in ("", "\ufeff"):
        for named in (None, "cp874", "1252", "utf-16", "utf-16-be", "utf-32"):
            assert text_of((mark + TEXTS[name]).encode(codec), named) == TEXTS[name]


@pytest.mark.parametrize("codec", UNICODE)
def test_marks_and_a_final_control_z_are_dropped(codec):
    assert text_of(f"\ufeff\ufeff{THAI}\x1a".encode(codec)) == THAI
    assert text_of("\ufeff".encode(codec)) == text_of(b"") == ""


@pytest.mark.parametrize(
    ("text", "codec", "named"),
    [
        (THAI, "cp874", "cp874"),
        (THAI, "cp874", "Windows-874"),
        (SPANISH, "cp1252", "1252"),
        (SPANISH, "latin-1", "ISO-8859-1"),
        ("text\n日本語です\n", "shift_jis", "shift_jis"),
        ("text\n日本語です\n", "iso2022_jp", "ISO-2022-JP"),
    ],
)
def test_a_named_code_page_gives_its_text(text, codec, named):
    assert text_of(text.encode(codec), named) == text


@pytest.mark.parametrize("padding", ["", " "])
@pytest.mark.parametrize("named", [None, "utf-8", "utf-16"])
@pytest.mark.parametrize(("text", "codec"), [(THAI, "cp874"), (SPANISH, "cp1252")])
def test_a_code_page_is_never_guessed_or_taken_for_utf_16(text, codec, named, padding):
    problem = problem_of((text + padding).encode(codec), named)
    assert (problem.line, "--encoding cp874" in problem.fix) == (2, True)


@pytest.mark.parametrize(
    ("data", "named", "words"),
    [
        (codecs.BOM_UTF8 + SPANISH.encode("cp1252"), "cp1252", "read as utf-8"),
        (b"text\n\xdb\n", "cp874", "read as cp874"),
        (b"id,text\n1,a\0b\n", None, "NUL bytes"),
        (THAI.encode("utf-16")[:-1], "cp1252", "damaged"),
    ],
)
def test_a_damaged_file_is_refused(data, named, words):
    assert words in problem_of(data, named).message
