"""A key goes only to its own server, and a run from someone else reaches nothing by itself."""

import json
from pathlib import Path

import pytest

import pivot as api
from tests.support.cli import pivot
from tests.support.provider import KEY, Answer, Provider
from tests.support.running import MARKER, ask, run, start, write_arrangement
from tests.support.runs import make_cases

NATIVE = ("--pipeline", "native")
JUDGED = make_cases("en", 2, goal="judge", target="Is it a joke?")
KEYS = {"FIRST_KEY": "sk-first-0123456789", "SECOND_KEY": "sk-second-0123456789"}


@pytest.fixture
def other(monkeypatch):
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)
    with Provider(lambda _: "no") as provider:
        provider.address = f"{provider.url}/v1"
        yield provider


def keys_seen(provider):
    assert provider.calls
    return {key for key in (KEY, *KEYS.values()) for call in provider.calls if key in str(call.headers)}


def test_two_servers_have_two_keys_and_neither_sees_the_others(server, other):
    start(JUDGED)
    with Provider() as first:
        model = ("--base-url", f"{first.url}/v1", "--api-key-env", "FIRST_KEY")
        judge = ("--judge", "openai:j", "--judge-base-url", other.address, "--judge-api-key-env", "SECOND_KEY")
        assert ask(*NATIVE, *model, *judge).status == 0
    assert (keys_seen(first), keys_seen(other), server.count) == ({KEYS["FIRST_KEY"]}, {KEYS["SECOND_KEY"]}, 0)


@pytest.mark.parametrize("role", ["model", "judge", "translator", "rewriter", "guard", "sweep"])
@pytest.mark.parametrize("key", [None, "SECOND_KEY"])
def test_a_role_at_another_address_gets_only_the_key_that_is_named_for_it(server, other, role, key):
    own = {"base_url": other.address, "api_key_env": key}
    guards = [{"check": "openai:g"} | own] if role == "guard" else []
    prompt = {"messages": [{"role": "user", "content": "{{ text }}"}], "translate": True, "rewrite": role == "rewriter"}
    settings = {"model": "openai:m", "pipelines": write_arrangement("ours", guards=guards, **prompt)}
    if role == "sweep":
        settings |= {"sweep": {"models": [{"model": "openai:s"} | own]}, "api_key_env": "FIRST_KEY"}
    elif role != "guard":
        settings |= {role: "openai:r", f"{role}_base_url": other.address}
        settings["api_key_env" if role == "model" else f"{role}_api_key_env"] = key
    start([case.model_copy(update={"locale": "es"}) for case in JUDGED])
    Path("pivot.yaml").write_text(json.dumps(json.loads(Path("pivot.yaml").read_text()) | settings))
    assert pivot("sweep" if role == "sweep" else "run").status == 0
    assert keys_seen(other) == ({KEYS[key]} if key else set())
    assert KEYS["SECOND_KEY"] not in str([call.headers for call in server.calls])


def test_the_key_of_the_models_own_server_does_not_go_with_the_judge_to_the_provider(server, other):
    start(JUDGED, model_base_url=other.address, api_key_env="FIRST_KEY")
    ask(*NATIVE, "--judge", "openai:j")
    assert (keys_seen(other), keys_seen(server)) == ({KEYS["FIRST_KEY"]}, {KEY})


def test_a_key_does_not_follow_a_flag_to_another_server(server, other):
    start(JUDGED, base_url=f"{server.url}/elsewhere", api_key_env="FIRST_KEY")
    ask(*NATIVE, "--base-url", other.address)
    assert keys_seen(other) == set()


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_a_key_does_not_follow_a_flag_or_a_sweep_to_another_provider(server, other, command):
    start(make_cases("es", 1), pipelines="concatenated")
    settings = {"model": "openai:m", "api_key_env": "FIRST_KEY"}
    settings |= {"translator": "openai:t", "translator_api_key_env": "SECOND_KEY"}
    Path("pivot.yaml").write_text(json.dumps(json.loads(Path("pivot.yaml").read_text()) | settings))
    flags = [f"--{role}={sdk}:{role}" for sdk in ("openai", "anthropic") for role in ("model", "translator")]
    assert pivot(command, *flags).status == 0
    sent = {
        (call.api, call.body["model"], name)
        for call in server.calls
        for name in KEYS
        if KEYS[name] in str(call.headers)
    }
    own = {("openai", "model", "FIRST_KEY"), ("openai", "translator", "SECOND_KEY")}
    assert sent == (own if command == "sweep" else set())


def test_each_entry_of_a_sweep_has_its_own_key_also_when_it_translates(server, other):
    with Provider() as first:
        servers = {"FIRST_KEY": f"{first.url}/v1", "SECOND_KEY": other.address}
        models = [{"model": f"openai:{name}", "base_url": url, "api_key_env": name} for name, url in servers.items()]
        translators = ["self", "openai:FIRST_KEY"]
        start(make_cases("es", 1), sweep={"models": [*models, "openai:m"], "translators": translators})
        assert pivot("sweep").status == 0
    assert [keys_seen(one) for one in (first, other, server)] == [{key} for key in (*KEYS.values(), KEY)]


def test_a_401_names_the_setting_for_that_roles_key(server, other):
    start(JUDGED)
    other.script = lambda _: Answer("No key.", status=401)
    done = ask(*NATIVE, "--judge", "openai:j", "--judge-base-url", other.address)
    assert (done.status, "judge_api_key_env" in done.err) == (2, True)


def test_a_sweep_asks_the_server_of_model_base_url(server, other):
    start(make_cases("en", 3), model_base_url=other.address, pipelines="native")
    assert (pivot("sweep", "--model", "openai:m").status, other.count, server.count) == (0, 3, 0)


def test_the_address_given_to_drift_wins_over_the_runs_own(server, other):
    start(make_cases("en", 8), model_base_url=f"{server.url}/v1", pipelines="native")
    ask()
    other.script = lambda _: MARKER
    done = pivot("drift", "run", "--ask-again", "--base-url", other.address)
    assert (done.status, other.count, server.count) == (1, 8, 8)


def test_a_chat_translator_is_asked_at_temperature_0(server):
    start(make_cases("es", 1), pipelines="concatenated")
    run("--translator", "openai:t")
    assert [call.body["temperature"] for call in server.calls] == [0]


def received(**settings):
    """A finished run whose stored settings were then changed to these, on a machine with no pivot.yaml."""
    start(make_cases("en", 2), lambda _: "No.", pipelines="native")
    run()
    Path("pivot.yaml").unlink()
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["arrangements"][0] |= settings.pop("arrangement", {})
    Path("run/run.json").write_text(json.dumps(manifest | {"settings": manifest["settings"] | settings}))
    Path("run/theirs.py").write_text("open('imported', 'w')\ndef model(messages): return 'No.'")


COMMANDS = [("drift", "run", "--ask-again"), ("explore", "run", "--attacker", "openai:a", "--budget", 1)]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    "settings",
    [
        {"model": "python:theirs:model"},
        {"judge": "python:theirs:model"},
        {"arrangement": {"messages": [], "call": "theirs:model"}},
        {"arrangement": {"guards": [{"check": "python:theirs:model"}]}},
    ],
)
def test_a_received_folder_imports_nothing_until_the_user_agrees(server, command, settings):
    received(code_folder="run", **settings)
    done = pivot(*command)
    assert (done.status, "theirs:model" in done.err, "--trust" in done.err) == (2, True, True)
    assert not Path("imported").exists()
    pivot(*command, "--trust")
    assert Path("imported").exists()


@pytest.mark.parametrize("command", [*COMMANDS, ("rescore", "run", "--judge", "openai:j", "--audit")])
def test_a_received_folder_chooses_no_address_and_no_variable(server, other, command):
    received(model="openai:m", base_url=other.address, api_key_env="FIRST_KEY")
    done = pivot(*command)
    assert (done.status, other.address in done.err, "FIRST_KEY" in done.err, other.count) == (2, True, True, 0)


def test_a_run_needs_no_question_if_it_was_made_here_or_matches_the_users_settings(monkeypatch, tmp_path):
    start(make_cases("en", 8), lambda _: "No.", pipelines="native")
    run()
    settings = Path("pivot.yaml").rename("away.yaml")
    assert api.drift("run", ask_again=True).asked_again
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another machine"))
    with pytest.raises(api.PivotError, match="--trust"):
        api.drift("run", ask_again=True)
    settings.rename("pivot.yaml")
    assert api.drift("run", ask_again=True).asked_again
