import json

import pytest

from pivot.errors import PivotError
from pivot.store.folder import RunFolder
from tests.support.runs import make_cases, make_run


def test_a_run_is_read_back_as_it_was_written(tmp_path):
    cases = make_cases("th", 2, text="บรรทัด\u2028ใหม่\n VQ7431")
    folder = RunFolder(make_run(tmp_path / "run", cases))
    assert (list(folder.cases()), len(list(folder.trials)), folder.manifest.format) == (cases, 6, 2)


def test_there_is_one_writer_at_a_time_and_readers_need_no_lock(tmp_path):
    path = make_run(tmp_path / "run", make_cases("th", 1))
    with RunFolder(path).locked():
        with pytest.raises(PivotError, match="Another pivot process"), RunFolder(path).locked():
            pass
        assert len(list(RunFolder(path).trials)) == 3
    with RunFolder(path).locked():
        pass


@pytest.mark.parametrize("name", ["notes.txt", "cases.jsonl", ".gitignore"])
def test_a_folder_of_the_users_own_files_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    mode = tmp_path.stat().st_mode
    with pytest.raises(PivotError, match="holds other files and no run"):
        make_run(tmp_path, make_cases("th", 1))
    assert ({path.name: path.read_text() for path in tmp_path.iterdir()}, tmp_path.stat().st_mode) == (
        {name: "mine"},
        mode,
    )


def test_a_folder_that_was_killed_while_being_made_is_taken_over(tmp_path):
    for name in (".lock", "cases.jsonl", ".run.json.new"):
        (tmp_path / name).write_text("{")
    assert len(list(RunFolder(make_run(tmp_path, make_cases("th", 1))).cases())) == 1


def test_trials_without_a_manifest_are_not_overwritten(tmp_path):
    make_run(tmp_path, make_cases("th", 1))
    (tmp_path / "run.json").unlink()
    with pytest.raises(PivotError, match="holds other files and no run"):
        make_run(tmp_path, make_cases("th", 1))


@pytest.mark.parametrize(
    ("content", "words"),
    [("", "damaged"), ("[]", "damaged"), ('{"format": 1}', "damaged"), (json.dumps({"format": 3}), "Upgrade pivot")],
)
def test_a_manifest_that_cannot_be_read_says_what_to_do(tmp_path, content, words):
    (tmp_path / "run.json").write_text(content)
    with pytest.raises(PivotError, match=words):
        RunFolder(tmp_path).manifest  # noqa: B018


def test_damaged_cases_are_named(tmp_path):
    make_run(tmp_path, make_cases("th", 1))
    (tmp_path / "cases.jsonl").write_text("{")
    with pytest.raises(PivotError, match=r"cases\.jsonl is missing or damaged"):
        list(RunFolder(tmp_path).cases())
