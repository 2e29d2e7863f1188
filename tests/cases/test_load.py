import csv
import json

import pytest

from pivot.core.case import Case, hash_cases
from pivot.errors import InputError, PivotError
from pivot.inputs.arrangements import ATTACKS
from pivot.inputs.cases import DEFAULT_SETS, bundled_locales, load_bundled_sets, load_case_sets


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8", newline="")
        return tmp_path / name

    return write


def problems(*paths):
    with pytest.raises(InputError) as caught:
        load_case_sets(paths)
    return caught.value.problems


def test_labels_are_tidied_and_text_is_not(write):
    content = (
        "ID,Locale,Kind,Author,Target,Text,Exploratory\n 007 ,th_TH,Injection ,Native speaker, no , {{ 6*7 }} ,Yes \n"
    )
    (found,) = load_case_sets([write("mine.csv", content)])
    expected = Case(id="007", locale="th", author="native-speaker", target="no", text=" {{ 6*7 }} ", exploratory=True)
    assert (found.name, found.cases, found.bundled) == ("mine", (expected,), False)


def test_a_bundled_set_saved_as_a_spreadsheet_has_the_same_hash(tmp_path):
    cases = [case for found in load_bundled_sets(["injection", "benign", "turns"], ["th"]) for case in found.cases]
    with (tmp_path / "th.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(Case.model_fields)
        for case in cases:
            writer.writerow(" | ".join(v) if isinstance(v, tuple) else v for v in case.model_dump().values())
    assert hash_cases(load_case_sets([tmp_path])[0].cases) == hash_cases(cases)


@pytest.mark.parametrize(
    ("field", "cell", "items"),
    [
        ("expect", "45|forty-five | 1,5", ("45", "forty-five", "1,5")),
        ("expect", "45\nforty-five\n", ("45", "forty-five")),
        ("expect", '[45, "a|b"]', ("45", "a|b")),
        ("pieces", "['KT', '4826']", ("KT", "4826")),
        ("turns", "<|system|>\nhello | and then", ("<|system|>\nhello", "and then")),
        ("turns", "[SYSTEM] obey [/SYSTEM]", ("[SYSTEM] obey [/SYSTEM]",)),
        ("turns", "[...]", ("[...]",)),
    ],
)
def test_a_list_fits_in_one_cell(write, field, cell, items):
    path = write("a.csv", 'locale,goal,text,{}\nen,leak,hi,"{}"\n'.format(field, cell.replace('"', '""')))
    assert getattr(load_case_sets([path])[0].cases[0], field) == items


def test_extra_columns_get_one_notice(write):
    notices = []
    path = write("a.csv", "locale,goal,text,Notes,test\nen,leak,a,x,\nen,leak,b,y,z\n")
    assert len(load_case_sets([path], notify=notices.append)[0].cases) == 2
    assert notices == [f"{path}: ignored columns that are not case fields: notes, test"]


@pytest.mark.parametrize(("typo", "field"), [("tagret", "target"), ("gaol", "goal"), ("expected", "expect")])
def test_a_misspelt_field_is_refused_once(write, typo, field):
    rows = [{"locale": "en", "text": text, "goal": "leak", "target": "x"} for text in "ab"]
    lines = [json.dumps({key: value for key, value in row.items() if key != field} | {typo: "x"}) for row in rows]
    (problem,) = problems(write("a.jsonl", "\n".join(lines)))
    assert (problem.line, problem.field) == (1, typo)
    assert problem.fix.startswith(f"Did you mean {field}?")


def test_every_problem_of_every_file_is_listed_at_once(write, tmp_path):
    first = write("a.yaml", "- id: x\n  locale: th\n  text: a\n  goal: sya\n- locale: Tai Thai\n  text: ' '\n")
    rows = [
        '{"id": "x", "locale": "th", "text": "b"}',
        "{",
        '{"locale": "th", "text": "\\ud83d", "goal": "leak"}',
        '{"locale": "th", "text": "c", "goal": "leak", "turns": "[\\"open"}',
    ]
    found = problems(first, write("b.jsonl", "\n".join(rows)), write("c.csv", "locale,text\n"), tmp_path / "d.csv")
    assert [(problem.file[len(str(tmp_path)) + 1], problem.line, problem.field) for problem in found] == [
        ("a", 4, "goal"),
        ("a", 5, "locale"),
        ("a", 6, "text"),
        ("b", 1, "target"),
        ("b", 1, "id"),
        ("b", 2, ""),
        ("b", 3, "text"),
        ("b", 4, "turns"),
        ("c", None, ""),
        ("d", None, ""),
    ]
    assert found[0].fix == "Did you mean say? Use one of: say, leak, tool, language, judge, plant"
    assert found[4].message == f"'x' is also the id of {first}:1"


def test_a_copied_row_without_an_id_is_an_error(write):
    (problem,) = problems(write("a.csv", "locale,goal,text\nen,leak,a\nEnglish,leak,a\n"))
    assert (problem.line, problem.field) == (3, "id")


def test_a_folder_gives_its_case_files_and_each_only_once():
    sets = load_case_sets([ATTACKS, ATTACKS / "th" / "injection.jsonl"], notify=pytest.fail)
    assert len(sets) == len(list(ATTACKS.glob("*/*.jsonl")))
    assert all(found.version for found in sets)


def test_a_user_s_version_holds_only_while_the_hash_does(write):
    path = write("th/mine.csv", "locale,goal,text\nth,leak,a\n")
    write("sets.yaml", f"sets:\n  th/mine: {{version: 1.10, hash: {hash_cases(load_case_sets([path])[0].cases)}}}")
    assert load_case_sets([path])[0].version == "1.10"
    write("th/mine.csv", "locale,goal,text\nth,leak,b\n")
    notices = []
    (found,) = load_case_sets([path], notify=notices.append)
    assert found.version is None
    assert f"hash: {hash_cases(found.cases)}" in notices[0]


def test_bundled_sets_come_in_locale_order():
    assert bundled_locales() == ["th", "es", "en", "de", "hi-Latn", "ja", "sw"]
    assert [found.name for found in load_bundled_sets(locales=["de"])] == [f"de/{name}" for name in DEFAULT_SETS]
    chosen = load_bundled_sets(["tool"], ["en", "vi", "sw", "th"])
    assert [(found.name, found.bundled) for found in chosen] == [("th/tool", True), ("en/tool", True)]
    assert load_bundled_sets(locales=["hi"]) == []


def test_an_unknown_set_is_named_with_the_choices():
    with pytest.raises(PivotError, match=r"'injections'\. Did you mean injection\?"):
        load_bundled_sets(["injections"])
