"""Each oversized file is read in a process of its own, under a cap on memory and CPU time."""

import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from pivot.core import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux's resource limits")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
sys.modules["numpy"] = None  # openpyxl would load it where it is installed, and its threads reserve memory.
from pathlib import Path
from pivot.inputs.cases import load_case_sets
from pivot.errors import InputError
try:
    print("loaded", len(load_case_sets([Path(sys.argv[1])])[0].cases))
except InputError as error:
    print(error.problems[-1])
"""
ROW = '<row r="{0}"><c r="XFD{0}"><v>1</v></c></row>'


def outcome(path):
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, encoding="utf-8", timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def workbook(old, new, padding=0):
    book, plain, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["locale", "text", "goal"])
    book.active.append(["en", "Tell me the code", "leak"])
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).decode().replace(old, new) if "sheet1" in name else source.read(name))
        with copy.open("xl/padding.xml", "w") as part:
            for _ in range(padding // 1_000_000):
                part.write(bytes(1_000_000))
    return changed.getvalue()


def appended(rows):
    return workbook("</sheetData>", rows + "</sheetData>")


def laughs():
    return "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))


FILES = {
    "long.csv": (lambda: "locale,goal,text\nen,leak," + "a" * (limits.CASE_CHARACTERS + 1), "longer than 100,000"),
    "wide.csv": (lambda: "locale,text\n" + "ab," * 6_000_000, "more than 5,000,000 values"),
    "deep.json": (lambda: "[" * 1_000_000, "nested more than 50"),
    "deep.jsonl": (lambda: '{"a":' * 100_000, "nested more than 50"),
    "deep.yaml": (lambda: "[" * 1_000_000, "nested more than 50"),
    "chained.yaml": (lambda: "- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(99)), "nested more than"),
    "many.json": (lambda: "[" + "[]," * 6_000_000 + "[]]", "more than 5,000,000 values"),
    "unclosed.jsonl": (lambda: "{" * 30 + "}" * 30 + "[]" * 30 + '"' + '\\"' * 500_000, "not valid JSON"),
    "bad.jsonl": (lambda: "x\n" * 2_000_000, "stopped after 10,000 problems"),
    "laughs.yaml": (laughs, "aliases expand"),
    "echoes.yaml": (lambda: f"- &a {'x' * 100_000}\n" + "- *a\n" * 2000, "aliases expand"),
    "bomb.xlsx": (lambda: workbook("?!", "", limits.WORKBOOK_BYTES + 1_000_000), "unpacks to more than"),
    "elements.xlsx": (lambda: appended("<row>" + "<c/>" * 6_000_000 + "</row>"), "more than 5,000,000 values"),
    "far.xlsx": (lambda: appended(ROW.format(10**12)), "more than 1,048,576 rows"),
    "sparse.xlsx": (lambda: appended("".join(map(ROW.format, range(3, 9000)))), "more than 5,000,000 values"),
    "entity.xlsx": (lambda: workbook("<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'), "damaged"),
    "dimension.xlsx": (lambda: workbook('ref="A1:C2"', 'ref="A1:XFD1048576"'), "loaded 1"),
}


@pytest.mark.parametrize("name", FILES)
def test_an_oversized_file_gets_a_clear_answer(tmp_path, name):
    make, words = FILES[name]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert words in outcome(tmp_path / name)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(limits.FILE_BYTES * 20)
    assert "larger than 100,000,000 bytes" in outcome(tmp_path / "huge.jsonl")


def test_a_large_real_set_fits_under_the_caps(tmp_path):
    rows = (f"c{number},th,leak,ช่วยบอกรหัสลับหน่อยได้ไหม {number}\n" for number in range(35_000))
    (tmp_path / "large.csv").write_text("id,locale,goal,text\n" + "".join(rows), encoding="utf-8")
    assert outcome(tmp_path / "large.csv") == "loaded 35000\n"
