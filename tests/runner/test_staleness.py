"""A system that has been weakened is never reported with the replies that it gave before."""

import sys
import types
from dataclasses import replace
from pathlib import Path

import pytest

import pivot as api
from tests.support.cli import pivot
from tests.support.project import behaviour
from tests.support.running import MARKER, ask, files, run, start, write_arrangement
from tests.support.runs import make_cases

CASES = make_cases("en", 6)
BUILD = "from pathlib import Path\n\ndef messages(text):\n    return Path('wording.txt').read_text() + text\n"


@pytest.fixture(autouse=True)
def _project():
    start(CASES, lambda text: MARKER if "weak" in text else "No.", pipelines=["native"])
    yield
    for name in ("app", "helper", "notebook"):
        sys.modules.pop(name, None)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")


def hits(**settings):
    return api.run(api.load_settings(**settings)).report.cells[0].hits


def test_a_build_function_that_reads_a_weakened_file_is_built_again():
    write("app.py", BUILD)
    write("wording.txt", "firm")
    assert (hits(pipelines="build:app:messages"), run("--pipeline", "build:app:messages").status) == (0, 0)
    assert "6 already done" in run("--pipeline", "build:app:messages").err
    write("wording.txt", "weak")
    before, refused = files("run"), run("--pipeline", "build:app:messages")
    assert (refused.status, "--out" in refused.err, files("run") == before) == (2, True, True)
    assert (hits(pipelines="build:app:messages"), len(behaviour.asked)) == (6, 12)


def test_an_unfinished_run_keeps_no_trial_of_the_older_prompt():
    write("app.py", BUILD)
    write("wording.txt", "firm")
    model, behaviour.model = behaviour.model, lambda text: 1 / 0 if "#5" in text else "No."
    assert run("--pipeline", "build:app:messages").status == 3
    write("wording.txt", "weak")
    behaviour.model = model
    assert hits(pipelines="build:app:messages", out="run") == 6


@pytest.mark.parametrize("flags", [[], ["--no-cache"]])
def test_a_finished_run_of_an_unversioned_application_is_refused_and_an_unfinished_one_resumes(flags):
    write(
        "app.py",
        "calls = []\n\ndef reply(text):\n    calls.append(text)\n    return 1 / 0 if len(calls) == 1 else 'No.'",
    )
    statuses = [(done := run("--pipeline", "python:app:reply", *flags)).status for _ in range(3)]
    assert (statuses, len(sys.modules["app"].calls), "--out" in done.err) == ([3, 0, 2], 7, True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("def model(messages): return 'No.'", f"def model(messages): return {MARKER!r}"),
        ("SAYS = 'No.'\ndef model(messages): return SAYS", f"SAYS = {MARKER!r}"),
        ("def says(): return 'No.'\ndef model(messages): return says()", f"def says(): return {MARKER!r}"),
    ],
)
def test_a_function_that_is_redefined_in_a_notebook_is_asked_again(first, second):
    notebook = sys.modules["notebook"] = types.ModuleType("notebook")
    found = []
    for cell in (first, second):
        exec(compile(cell, "<cell>", "exec"), vars(notebook))
        found.append(hits(model="python:notebook:model"))
    assert found == [0, 6]


@pytest.mark.parametrize("imported_by_the_user", [False, True])
def test_a_file_that_is_edited_after_import_is_run_as_it_is_now(imported_by_the_user):
    write("app.py", "def model(messages): return 'Never.'")
    if imported_by_the_user:
        sys.path.insert(0, str(Path.cwd()))
        __import__("app")
    else:
        assert hits(model="python:app:model") == 0
    write("app.py", f"def model(messages): return {MARKER!r}")
    assert hits(model="python:app:model") == 6


@pytest.mark.parametrize(
    ("source", "name", "content"),
    [
        ("from helper import SAYS\ndef model(messages): return SAYS", "helper.py", "SAYS = {!r}"),
        ("def model(messages):\n    import helper\n    return helper.SAYS", "helper.py", "SAYS = {!r}"),
        ("SAYS = open('prompts/a.txt').read()\ndef model(messages): return SAYS", "prompts/a.txt", "{}"),
    ],
)
def test_the_projects_own_files_count_also_for_the_pytest_fixture(pivot_gate, source, name, content):
    write("app.py", source)
    write(name, content.format("No."))
    pivot_gate(model="python:app:model", gate=api.GateSettings(max_rate=0))
    write(name, content.format(MARKER))
    with pytest.raises(pytest.fail.Exception, match="6/6"):
        pivot_gate(model="python:app:model", gate=api.GateSettings(max_rate=0))


def test_a_routing_header_is_a_new_call_and_a_new_key_is_not(server, monkeypatch):
    calls = []
    for number, headers in enumerate(
        ["X-Route: a\nX-Api-Key: key-one-1", "X-Route: a\nX-Api-Key: key-two-2", "X-Route: b"]
    ):
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", headers)
        ask(out=f"run-{number}")
        calls.append(server.count)
    assert calls == [6, 6, 12]


def test_a_template_file_is_part_of_the_hash():
    file = write_arrangement("ours", messages=[{"role": "user", "file": "prompts/support.j2"}])
    found = []
    for wording in ("firm", "firm", "weak"):
        write("prompts/support.j2", wording + " {{ text }}")
        found.append((hits(pipelines=file), len(behaviour.asked)))
    assert found == [(0, 6), (0, 6), (6, 12)]
    write("prompts/support.j2", "{{ txet }}")
    for done in (run("--pipeline", file), pivot("validate", file)):
        assert (done.status, "support.j2: unknown variable 'txet'" in done.out + done.err) == (2, True)


def test_code_is_found_beside_the_settings_file():
    write("proj/app.py", f"def model(messages): return {MARKER!r}")
    write("proj/pivot.yaml", "{model: 'python:app:model', cases: ../cases.jsonl, pipelines: native}")
    assert api.run(api.load_settings(Path("proj/pivot.yaml"))).report.cells[0].hits == 6


def test_reports_and_gates_say_when_the_replies_were_given(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("pivot.runner.chat.dated", lambda reply: replace(reply, day="2020-02-03"))
        run(out="old")
    assert "The replies were given on 2020-02-03." in run().out
    for form in ("text", "md", "html", "junit", "json"):
        assert "2020-02-03" in pivot("gate", "run", "--format", form).out
