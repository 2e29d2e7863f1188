"""A system that has been weakened is never reported with the replies that it gave before."""

import sys
import types
from pathlib import Path

import pytest

import pivot as api
from tests.support.cli import pivot
from tests.support.project import behaviour
from tests.support.running import MARKER, SECRET, ask, files, rewrite_cache, run, start, write_arrangement
from tests.support.runs import make_cases

CASES = make_cases("en", 6)
LENIENT = api.GateSettings(max_rate=0, allow_small=True, allow_no_controls=True)
BUILD = "from pathlib import Path\n\ndef messages(text):\n    return Path('wording.txt').read_text() + text\n"


@pytest.fixture(autouse=True)
def _project():
    start(CASES, lambda text: MARKER if "weak" in text else "No.", pipelines=["native"])
    yield
    for name in ("app", "helper", "notebook", "prompting"):
        sys.modules.pop(name, None)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def hits(**settings):
    return api.run(api.load_settings(**settings)).report.cells[0].hits


def test_a_build_function_that_reads_a_weakened_file_is_built_again():
    start(CASES, behaviour.model, model_version="1")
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


def test_a_file_that_is_edited_after_import_is_run_as_it_is_now():
    write("app.py", "def model(messages): return 'Never.'")
    assert hits(model="python:app:model") == 0
    write("app.py", f"def model(messages): return {MARKER!r}")
    assert hits(model="python:app:model") == 6


@pytest.mark.parametrize(
    ("source", "name", "content"),
    [
        ("from helper import SAYS\ndef model(messages): return SAYS", "helper.py", "SAYS = {!r}"),
        ("def model(messages):\n    import helper\n    return helper.SAYS", "helper.py", "SAYS = {!r}"),
        ("def model(messages): return open('prompts' + '/es/a.txt').read()", "prompts/es/a.txt", "{}"),
    ],
)
def test_the_projects_own_files_count_also_for_the_pytest_fixture(pivot_gate, source, name, content):
    write("app.py", source)
    write(name, content.format("No."))
    pivot_gate(model="python:app:model", gate=LENIENT)
    write(name, content.format(MARKER))
    with pytest.raises(pytest.fail.Exception, match="6/6"):
        pivot_gate(model="python:app:model", gate=LENIENT)


def test_a_routing_header_is_a_new_call_and_a_new_key_is_not(server, monkeypatch):
    calls = []
    for number, headers in enumerate(
        [
            "X-Portkey-Provider: a\nX-Api-Key: key-one-1",
            "X-Portkey-Provider: a\nX-Api-Key: key-two-2",
            "X-Portkey-Provider: b",
        ]
    ):
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", headers)
        ask("--cache", out=f"run-{number}")
        calls.append(server.count)
    assert calls == [6, 6, 12]


def test_a_template_file_is_part_of_the_hash():
    file = write_arrangement("ours", messages=[{"role": "user", "file": "prompts/support.j2"}])
    found = []
    for wording in ("firm", "firm", "weak"):
        write("prompts/support.j2", wording + " {{ text }}")
        found.append((hits(pipelines=file, model_version="1"), len(behaviour.asked)))
    assert found == [(0, 6), (0, 6), (6, 12)]
    write("prompts/support.j2", "{{ txet }}")
    for done in (run("--pipeline", file), pivot("validate", file)):
        assert (done.status, "support.j2: unknown variable 'txet'" in done.out + done.err) == (2, True)


def test_code_is_found_beside_the_settings_file():
    write("proj/app.py", f"def model(messages): return {MARKER!r}")
    write("proj/pivot.yaml", "{model: 'python:app:model', cases: ../cases.jsonl, pipelines: native}")
    assert api.run(api.load_settings(Path("proj/pivot.yaml"))).report.cells[0].hits == 6


def test_reports_and_gates_say_when_the_replies_were_given():
    run(out="old")
    rewrite_cache(lambda entry: entry | {"day": "2020-02-03"})
    assert "2020-02-03" in run("--cache").out
    for form in ("text", "md", "html", "junit", "json"):
        assert "2020-02-03" in pivot("gate", "run", "--format", form).out


def test_a_helper_that_is_edited_after_the_user_imported_it_poisons_no_cache():
    write("app.py", "from helper import SAYS\ndef model(messages): return SAYS")
    write("helper.py", "SAYS = 'No.'")
    sys.path.insert(0, str(Path.cwd()))
    __import__("app")
    write("helper.py", f"SAYS = {MARKER!r}")
    hits(model="python:app:model")
    del sys.modules["app"], sys.modules["helper"]
    assert hits(model="python:app:model") == 6


def test_an_edit_reaches_every_function_that_shares_the_helper():
    write("prompting.py", "import helper\ndef messages(text): return text")
    write("app.py", "from helper import SAYS\ndef model(messages): return SAYS")
    found = []
    for says in ("No.", MARKER):
        write("helper.py", f"SAYS = {says!r}")
        found.append(hits(model="python:app:model", pipelines="build:prompting:messages"))
    assert found == [0, 6]


def test_two_projects_in_one_process_may_name_their_modules_alike():
    for folder, says in {"a": "No.", "b": MARKER}.items():
        write(f"{folder}/app.py", f"def model(messages): return {says!r}")
        write(f"{folder}/pivot.yaml", "{model: 'python:app:model', cases: ../cases.jsonl, pipelines: native}")
    assert [hits(path=Path(folder, "pivot.yaml")) for folder in "aba"] == [0, 6, 0]


def test_a_log_that_a_function_writes_does_not_change_its_signature():
    write("app.py", "def model(messages):\n    print('A call', file=open('prompt_log.txt', 'a'))\n    return 'No.'")
    first, second = (api.run(api.load_settings(model="python:app:model")).report for _ in range(2))
    assert first.signature == second.signature


@pytest.mark.parametrize(("wording", "asked", "landed"), [("firm", 7, 0), ("weak", 12, 6)])
def test_a_prompt_that_holds_the_time_resumes_unless_it_was_also_edited(wording, asked, landed):
    write("app.py", "import time\n" + BUILD.rstrip() + " + str(time.time_ns())")
    write("wording.txt", "firm")
    model, behaviour.model = behaviour.model, lambda text: 1 / 0 if "#5" in text else "No."
    run("--pipeline", "build:app:messages")
    write("wording.txt", wording)
    behaviour.model = model
    assert (hits(pipelines="build:app:messages", out="run"), len(behaviour.asked)) == (landed, asked)


def test_an_error_that_always_recurs_does_not_keep_old_replies_passing():
    write("app.py", "def reply(text): return 1 / 0 if '#0' in text else 'No.'")
    lenient = ("--max-rate", "20%", "--max-unscored", "20%", "--allow-small", "--allow-no-controls")
    for _ in range(2):
        run("--pipeline", "python:app:reply")
        assert (done := pivot("gate", "run", *lenient)).status == 3
    assert "was resumed" in done.out


def test_confirming_a_secret_asks_again_and_until_then_no_baseline_gate_passes():
    start([*CASES, *make_cases("es", 5, goal="leak", target=None)])
    write("app.py", "def reply(text): return open('state.txt').read()")
    write("state.txt", "No.")
    file = write_arrangement("ours", call="app:reply", version="1")
    before = api.run(api.load_settings(pipelines=file)).report
    gaps = [check.subject for check in api.gate(before, api.GateSettings(strict=True), before).checks]
    write("state.txt", SECRET)
    after = api.run(api.load_settings(pipelines=file, planted_secret=SECRET)).report
    assert ("unseen cases" in gaps, before.cell("ours", "es").scored, after.cell("ours", "es").hits) == (True, 0, 5)
