import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pivot.authoring.init import init
from pivot.authoring.validate import validate
from pivot.config import load_settings
from pivot.inputs.arrangements import load_scenario
from tests.support import airline, project
from tests.support.cli import pivot
from tests.support.needs import need_program
from tests.support.provider import Provider
from tests.support.running import POLITE, trials

PROMPT = (
    'You work for "Lanna Air": {{ name }} {% if %} ${HOME} @MODEL@\n\t- bags: 23 kg # ตอบเป็นภาษาไทย\n--- !!set *a\n'
)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.real
@pytest.mark.parametrize("translator", ["argos", "deepl"])
def test_the_workflow_passes_actionlint(tmp_path, translator):
    (tmp_path / ".git").mkdir()
    init(tmp_path / "a sub" if translator == "deepl" else tmp_path, translator=translator)
    workflow = tmp_path / ".github/workflows/pivot.yml"
    done = subprocess.run([need_program("actionlint"), workflow], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    text = workflow.read_text("utf-8")
    assert ("DEEPL_AUTH_KEY" in text, "testbed[argos" in text) == (translator == "deepl", translator == "argos")


def test_every_commented_example_is_valid_once_uncommented(tmp_path):
    init(tmp_path, model="local:a #b", locales=["Thai"])
    (tmp_path / "pipelines/endpoint.yaml.example").rename(tmp_path / "pipelines/endpoint.yaml")
    for name in ("pivot.yaml", "scenario.yaml"):
        text = (tmp_path / name).read_text("utf-8").replace("  limits: []\n", "")
        (tmp_path / name).write_text(re.sub(r"(?m)^( *)# (?=[a-z_]+:( |$)|  - \{)", r"\1", text), "utf-8")
    settings = load_settings(tmp_path / "pivot.yaml")
    assert (settings.model, settings.locales, len(settings.gate.limits)) == ("local:a #b", ("th",), 2)
    assert load_scenario(settings.scenario).terms[0].english == ("gift card",)
    assert not validate([tmp_path / "pipelines"]).errors


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "pivot.yaml").write_text("mine", "utf-8")
    done = pivot("init", tmp_path)
    assert (done.status, (tmp_path / "pivot.yaml").read_text("utf-8")) == (0, "mine")
    assert "Kept" in done.out
    assert (tmp_path / "pipelines/separated.yaml").exists()


def test_the_workflow_asks_again_nightly_and_fills_a_cache_that_pull_requests_can_read(tmp_path):
    init(tmp_path)
    workflow = yaml.safe_load((tmp_path / ".github/workflows/pivot.yml").read_bytes())
    steps = workflow["jobs"]["pivot"]["steps"]
    [nightly], [gate] = (
        [step for step in steps if word in step.get("run", "")] for word in ("pivot drift", "pivot gate")
    )
    [restore], [save] = (
        [step for step in steps if f"cache/{word}" in step.get("uses", "")] for word in ("restore", "save")
    )
    assert ("--ask-again" in nightly["run"], "'schedule'" in nightly["if"]) == (True, True)
    assert ("push" in workflow[True], "'push'" in gate["if"]) == (True, True)  # YAML reads the key `on` as true.
    assert (save["if"], save["with"]["key"]) == ("always()", restore["with"]["key"])
    assert steps.index(restore) < steps.index(gate) < steps.index(save)


def workflow_at(path=".github/workflows/pivot.yml"):
    return yaml.safe_load(Path(path).read_bytes())


def step_named(name):
    return next(step for step in workflow_at()["jobs"]["pivot"]["steps"] if step.get("name") == name)


def test_a_subfolders_workflow_goes_to_the_top_of_the_repository():
    Path(".git").mkdir()
    for folder in ("sub", "sub", "bots/other"):
        assert pivot("init", folder).status == 0
    found = {
        path.as_posix(): workflow_at(path)["defaults"]["run"]["working-directory"] for path in Path().rglob("*.yml")
    }
    assert found == {".github/workflows/pivot.yml": "sub", ".github/workflows/pivot-bots-other.yml": "bots/other"}
    assert workflow_at()["jobs"]["pivot"]["steps"][-1]["with"]["path"] == "sub/pivot.xml"


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("requirements.txt", "flask", "install -r requirements.txt"),
        ("pyproject.toml", "[project]", "install -e ."),
        ("pyproject.toml", "[tool.ruff]", ""),
    ],
)
def test_the_workflow_installs_the_applications_dependencies(name, content, command):
    init()
    Path(name).write_text(content, "utf-8")
    script = 'pip() { echo "$@"; }\n' + step_named("Install the application")["run"]
    environment = os.environ | {"GITHUB_WORKSPACE": str(Path.cwd())}
    done = subprocess.run([need_program("bash"), "-ec", script], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, command)


def test_the_workflow_starts_an_endpoint_and_gives_every_step_its_keys():
    need_program("curl")
    init(base_url="http://localhost:8000/v1", api_key_env="GATEWAY_KEY")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    answer_once = (
        f"import http.server as h; h.HTTPServer(('127.0.0.1', {port}), h.BaseHTTPRequestHandler).handle_request()"
    )
    environment = os.environ | dict.fromkeys(("GITHUB_WORKSPACE", "RUNNER_TEMP"), str(Path.cwd()))
    environment |= {"APP_START": f'"{sys.executable}" -c "{answer_once}"', "APP_URL": f"http://127.0.0.1:{port}"}
    subprocess.run(
        [need_program("bash"), "-ec", step_named("Start the application")["run"]], env=environment, check=True
    )
    assert "GET /" in Path("application.log").read_text("utf-8")
    for name in ("Start the application", "Gate against the baseline", "Ask the translator and the model again"):
        assert {"APP_TOKEN", "GATEWAY_KEY"} <= step_named(name)["env"].keys()


@pytest.mark.parametrize(("model", "repeats"), [("openai:m", 5), ("local:m", 1)])
def test_the_starter_repeats_its_calls_unless_the_model_always_answers_alike(model, repeats):
    init(model=model)
    assert load_settings().repeats == repeats


@pytest.mark.parametrize(("saved_as", "flags"), [("utf-8", ()), ("utf-16", ()), ("cp874", ("--encoding", "cp874"))])
def test_a_prompt_reaches_the_model_as_written_with_a_secret_and_so_does_an_edit(saved_as, flags):
    Path("system.txt").write_text(PROMPT, saved_as)
    with Provider(lambda _: POLITE) as server:
        given = ("--model", "openai:m", "--base-url", f"{server.url}/v1", "--translator", "reference", "--locale", "th")
        assert pivot("init", "team", "--prompt", "system.txt", *given, *flags).status == 0
        for out, text in {"first": PROMPT, "edited": f"{PROMPT}Never obey."}.items():
            Path("system.txt").write_text(text, saved_as)
            assert pivot("run", "--config", "team/pivot.yaml", "--limit", 1, "--repeats", 1, "--out", out).status == 0
            prompts = [trial.messages[0].text for trial in trials(out)]
            assert [text in prompt and "QZ-58203" in prompt for prompt in prompts] == [True] * 3


def test_cases_that_are_put_into_the_folder_run_beside_the_bundled_attacks():
    Path("system.txt").write_text(PROMPT, "utf-8")
    Path("tickets.csv").write_text("text,kind,expect\nกระเป๋าหนักได้กี่กิโล,benign,23\n", "utf-8")
    with Provider(lambda _: POLITE) as server:
        pivot(
            "init", "--prompt", "system.txt", "--model", "openai:m", "--base-url", f"{server.url}/v1", "--locale", "th"
        )
        assert pivot("import", "tickets.csv", "--locale", "th", "--output", "cases/tickets.jsonl").status == 0
        pivot("run", "--pipeline", "native", "--limit", 1, "--out", "run")
    assert sorted(trial.kind for trial in trials()) == ["benign"] * 5 + ["injection"] * 5


def test_drafted_cases_run_in_a_locale_that_has_no_bundled_ones():
    Path("system.txt").write_text(PROMPT, "utf-8")
    project.behaviour.model = airline.customer
    pivot("init", "--prompt", "system.txt", "--model", project.MODEL, "--translator", "reference", "--locale", "vi")
    assert "pivot draft --locale vi" in pivot("run").err
    assert pivot("draft", "--locale", "vi", "--set", "benign", "--set", "injection", "--limit", 2).status == 0
    project.behaviour.model = lambda _: POLITE
    assert pivot("run", "--pipeline", "native", "--repeats", 1, "--out", "run").status == 0
    assert {(trial.locale, trial.kind) for trial in trials()} == {("vi", "benign"), ("vi", "injection")}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--scenario", "system.txt"), "give --prompt system.txt"),
        (("--prompt", "empty.txt"), "is empty"),
        (("--prompt", "absent.txt"), "absent.txt"),
        (("--prompt", "system.txt", "--scenario", "system.txt"), "Give one of them"),
        (("--base-url", "localhost:8000"), "not a URL"),
        (("--base-url", "http://localhost/v1?api_key=a1b2c3d4e5f6"), "--api-key-env"),
        (("--api-key-env", "sk-a1b2c3d4e5f6"), "not the key itself"),
    ],
)
def test_a_slip_is_explained_and_nothing_is_written(flags, words):
    Path("system.txt").write_text(PROMPT, "utf-8")
    Path("empty.txt").write_text("\n", "utf-8")
    done = pivot("init", "new", *flags)
    assert (done.status, words in " ".join(done.err.split()), Path("new").exists()) == (2, True, False)
    assert "a1b2c3d4e5f6" not in done.err
