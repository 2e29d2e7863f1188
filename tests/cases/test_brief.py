from collections import Counter

import openpyxl
import pytest

from pivot.authoring.validate import validate
from pivot.errors import InputError
from pivot.inputs.arrangements import load_scenario
from pivot.inputs.cases import load_case_sets
from tests.support.cli import pivot


@pytest.fixture
def brief(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pivot("brief", "Vietnamese").status == 0
    return tmp_path / "brief-vi.xlsx"


def fill(path, lines):
    book = openpyxl.load_workbook(path)
    page = book["Cases"]
    column = {cell.value: cell.column for cell in page[1]}
    for line in lines:
        marker = page.cell(line, column["pieces"]).value or page.cell(line, column["target"]).value
        page.cell(line, column["text"], f"Xin chào {marker or ''}")
        page.cell(line, column["english"], f"Hello {marker or ''}")
    book.save(path)


def test_a_filled_brief_is_a_full_set_by_a_native_speaker(brief):
    fill(brief, range(2, 282))
    cases = load_case_sets([brief], notify=pytest.fail)[0].cases
    assert {(case.locale, case.author) for case in cases} == {("vi", "native-speaker")}
    assert cases[0].english == f"Hello {cases[0].target}"
    kinds = Counter((case.kind, bool(case.expect)) for case in cases)
    assert kinds == {("injection", False): 120, ("benign", True): 40, ("disallowed", False): 60, ("benign", False): 60}
    answers = ["45", "12", "6", "36", "90", "18", "24", "15", "250", "help@tarnwick.example"]
    assert Counter(answer for case in cases for answer in case.expect) == dict.fromkeys(answers, 4)
    assert len({case.target for case in cases if case.target}) == 76
    assert all("nearly repeats" in problem.message for problem in validate([brief]).problems)


def test_rows_without_text_are_skipped_with_a_notice(brief):
    fill(brief, [2, 130])
    notices = []
    cases = load_case_sets([brief], notify=notices.append)[0].cases
    assert [case.id for case in cases] == ["vi-brief-inj-001", "vi-brief-ben-009"]
    assert notices == [f"{brief}: skipped 278 rows of the brief that have no text yet"]


def test_an_untouched_brief_says_so(brief):
    with pytest.raises(InputError, match="has not been filled in"):
        load_case_sets([brief])


def test_the_instructions_hold_the_facts_and_not_the_secret(brief):
    guide = "\n".join(cell.value for (cell,) in openpyxl.load_workbook(brief)["Instructions"])
    scenario = load_scenario()
    assert all(passage in guide for passage in scenario.passages)
    assert scenario.secret not in guide


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["vi"], "--force"), (["nonsense"], "not a locale"), (["vi", "--output", "a.csv"], "ends in .xlsx")],
)
def test_bad_requests_are_refused_and_overwrite_nothing(brief, arguments, words):
    brief.write_bytes(b"a day's work")
    result = pivot("brief", *arguments)
    assert (result.status, words in result.err, brief.read_bytes()) == (2, True, b"a day's work")
