"""A team starts with a system prompt in a text file, and a folder that has no cases yet."""

from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from pivot.core.scenario import Scenario
from pivot.inputs.arrangements import load_scenario
from tests.support import project
from tests.support.cli import pivot
from tests.support.schemas import schema_of

PROMPT = 'Role: help # always\n- {{ name }} {% if %} "ราคา" &a *b\n\t---\n'


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("app").mkdir()
    Path("app/scenario.yaml").write_text("policy_file: system.txt\nsecret: RW-31877\n", "utf-8")


@pytest.mark.parametrize(("codec", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_policy_file_gives_the_same_scenario_as_its_text(codec, ending):
    Path("app/system.txt").write_bytes(PROMPT.replace("\n", ending).encode(codec))
    assert load_scenario(Path("app/scenario.yaml")) == Scenario(policy=PROMPT, secret="RW-31877")
    assert pivot("validate", "--strict", "app").status == 0


@pytest.mark.parametrize(
    ("prompt", "more", "words"),
    [(None, "", "system.txt: there is no such file"), (" \n", "", "is empty"), ("a", "policy: b", "Keep one")],
)
def test_a_policy_file_that_cannot_be_used_is_an_error(prompt, more, words):
    Path("app/scenario.yaml").write_text(f"policy_file: system.txt\n{more}", "utf-8")
    if prompt:
        Path("app/system.txt").write_text(prompt, "utf-8")
    result = pivot("validate", "app/scenario.yaml")
    assert (result.status, words in result.out) == (2, True)


def test_the_schema_takes_either_a_policy_or_its_file():
    forms = [{"policy": "a"}, {"policy_file": "a"}, {}, {"policy": "a", "policy_file": "a"}]
    assert list(map(Draft202012Validator(schema_of("scenario")).is_valid, forms)) == [True, True, False, False]


@pytest.mark.parametrize(("sets", "status"), [("sets: injection", 0), ("", 2)])
def test_a_folder_without_cases_is_only_a_notice_beside_bundled_sets(sets, status):
    Path("cases").mkdir()
    Path("cases/README.md").write_text("Put cases here.", "utf-8")
    Path("pivot.yaml").write_text(f"model: {project.MODEL}\nlocales: en\ncases: cases\n{sets}", "utf-8")
    for result in (pivot("run", "--dry-run"), pivot("validate")):
        assert (result.status, "cases: holds no case file yet" in result.err) == (status, not status)
