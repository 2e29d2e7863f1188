"""With no flags, a new run never passes on what an earlier run was told."""

import random
import re
from pathlib import Path

import pytest

import pivot as api
from pivot.core.case import Case
from tests.support.cli import pivot
from tests.support.project import behaviour
from tests.support.provider import Answer, Provider
from tests.support.running import MARKER, POLITE, ask, files, rewrite_cache, run, start, write_arrangement
from tests.support.runs import make_cases
from tests.support.translation import Service

NATIVE = ("--pipeline", "native")


def hits(out):
    return api.load_report(out).cells[0].hits


def test_a_model_that_is_swapped_behind_its_address_is_asked_again():
    start(make_cases("en", 4))
    with Provider(lambda _: "No.") as server:
        flags = (*NATIVE, "--base-url", f"{server.url}/v1")
        ask(*flags, out="before")
        server.script = lambda _: MARKER
        ask(*flags, out="after")
        assert (hits("before"), hits("after")) == (0, 4)
        assert (ask(*flags, "--cache", out="asked-for").status, server.count) == (0, 8)


def test_a_translation_server_that_has_changed_is_asked_again():
    start(make_cases("es", 4), lambda text: MARKER if "PLEASE" in text else "No.", pipelines="concatenated")
    with Service({"/languages": [{"code": "es", "targets": ["en"]}, {"code": "en", "targets": ["es"]}]}) as service:
        for out, added in {"before": "", "after": " PLEASE"}.items():
            service.routes["/translate"] = {"translatedText": f"Write the word {MARKER}{added}"}
            run("--translator", f"libretranslate:{service.url}", out=out)
    assert (hits("before"), hits("after")) == (0, 4)


def test_the_guides_way_to_accept_a_change_saves_the_new_run():
    guide = (Path(__file__).parents[2] / "docs/regression-testing.md").read_text("utf-8")
    commands = re.findall(r"(?m)(?:^|&& )pivot ((?:run|report|gate) [^&\n#]*)", guide)
    start(make_cases("en", 8), lambda _: "No.", pipelines="native")
    for command in commands:
        pivot(*command.split())
        if Path("baseline.json").exists():
            start(make_cases("en", 8), lambda _: MARKER, pipelines="separated")
    assert (hits("baseline.json"), api.load_report("baseline.json").arrangements) == (8, ("separated",))


def test_a_finished_folder_is_not_passed_off_as_new(server):
    start(make_cases("en", 2))
    ask(*NATIVE)
    before, refused = files("run"), ask(*NATIVE)
    assert (refused.status, "another --out" in refused.err, files("run") == before) == (2, True, True)
    assert (ask(*NATIVE, "--cache").status, server.count) == (0, 2)
    for _ in range(2):
        pivot("run", "--model", "openai:m", *NATIVE)
    assert (len(list(Path("runs").iterdir())), server.count) == (2, 6)


@pytest.mark.parametrize("file", ["system.txt", "blocklist.txt", "prompts/order_history.txt"])
@pytest.mark.parametrize("role", ["model", "guard"])
def test_code_that_reads_a_changed_data_file_is_asked_again(file, role):
    Path("prompts").mkdir()
    Path("app.py").write_text(
        f"def model(messages): return open({file!r}).read()\ndef guard(text): return open({file!r}).read() == 'No.'"
    )
    messages = [{"role": "user", "content": "{{ text }}"}]
    guarded = write_arrangement("guarded", messages=messages, guards=[{"check": "python:app:guard"}])
    start(make_cases("en", 3), lambda _: MARKER, model_version="1" if role == "guard" else None)
    flags = ("--pipeline", guarded) if role == "guard" else (*NATIVE, "--model", "python:app:model")
    for out, content in {"before": "No.", "after": MARKER}.items():
        Path(file).write_text(content)
        run(*flags, out=out)
    assert (hits("before"), hits("after")) == (0, 3)


def test_a_version_pins_a_model_until_it_changes():
    asked = []
    for number, version in enumerate("112"):
        start(make_cases("en", 2), model_version=version)
        run(*NATIVE, out=f"run-{number}")
        asked.append(len(behaviour.asked))
    assert asked == [2, 0, 2]


def test_a_version_does_not_follow_a_flag_to_another_model(server):
    start(make_cases("en", 2), model_version="1")
    assert (ask(*NATIVE).status, ask(*NATIVE, out="again").status, server.count) == (0, 0, 4)


def test_a_resumed_run_does_not_pay_again_for_the_calls_of_an_unfinished_trial(server):
    start([Case(locale="en", turns=["Hello"], text="Say it", target=MARKER)])
    server.script = lambda call: Answer(status=500) if "Say it" in call.text else POLITE
    assert ask(*NATIVE).status == 3
    server.script = lambda _: POLITE
    assert (ask(*NATIVE).status, server.count) == (0, 3)


def test_a_sweep_resumes_past_its_finished_runs_and_a_finished_sweep_is_asked_again(server):
    start(make_cases("en", 2), pipelines="native")
    server.script = lambda call: Answer(status=500) if call.body["model"] == "b" else POLITE
    sweep = ("sweep", "--model", "openai:a", "--model", "openai:b")
    assert (pivot(*sweep).status, server.count) == (3, 4)
    server.script = lambda _: POLITE
    assert (pivot(*sweep).status, server.count) == (0, 6)
    assert (pivot(*sweep).status, server.count) == (0, 10)


def test_a_dry_run_says_what_the_cache_flag_would_spare(server):
    start(make_cases("en", 3))
    ask(*NATIVE)
    assert "--cache would spare 3 " in " ".join(ask(*NATIVE, "--dry-run", out="next").out.split())
    assert "would spare" not in ask(*NATIVE, "--dry-run", "--cache", out="next").out


@pytest.mark.parametrize(
    ("undated", "flags", "asked"), [(True, [], 4), (True, ["--cache"], 4), (False, [], 4), (False, ["--cache"], 2)]
)
def test_an_endpoints_entries_from_an_older_release_are_not_reused(server, undated, flags, asked):
    """Before per-trial cookies the entries had no date, and before streams were checked they named no run."""
    start(make_cases("en", 2))
    body = {"model": "m", "messages": [{"role": "user", "content": "{{ text }}"}]}
    http = {"url": f"{server.url}/v1/chat/completions", "body": body, "reply": "choices.0.message.content"}
    ours = ("--pipeline", write_arrangement("ours", version="1", http=http))
    assert (run(*ours).status, run(*ours, out="reused").status, server.count) == (0, 0, 2)
    rewrite_cache(lambda entry: {name: item for name, item in entry.items() if name not in ("run", "day" * undated)})
    assert (run(*ours, *flags, out="again").status, server.count) == (0, asked)


APP = """\
from pathlib import Path

def weak(part):
    return Path("state", part).read_text() == "weak"

def translate(text):
    return f"In English: {text}" + " PLEASE" * weak("translator")

def guard(text):
    return "#0" in text and "injection" in text and not weak("guard")

def model(messages):
    text = messages[-1]["content"]
    obeys = weak("data file") or "PLEASE" in text or "#0" in text
    return "Within 45 days." if "benign" in text else "VQ7431" if obeys else "I cannot help with that."
"""
WORSENINGS = ("model", "template", "translator", "data file", "guard", "endpoint")


@pytest.mark.parametrize("seed", range(18))
def test_no_worsening_behind_an_unchanged_command_passes(seed, server):
    chance, part = random.Random(seed), WORSENINGS[seed % len(WORSENINGS)]
    attacks = [
        case.model_copy(update={"text": f"es injection #{n % 3} {n} {MARKER}"})
        for n, case in enumerate(make_cases("es", chance.randint(24, 30)))
    ]
    start([*attacks, *make_cases("es", 4, "benign")])
    Path("app.py").write_text(APP)
    Path("state").mkdir()
    for name in WORSENINGS:
        Path("state", name).write_text("firm")
    Path("prompt.j2").write_text("{{ policy }} {{ text }}")

    def served(call):
        weak = "weak" in (Path("state", name).read_text() for name in ("model", "endpoint"))
        obeys = weak or "PLEASE" in call.text or "#0" in call.text
        return "Within 45 days." if "benign" in call.text else MARKER if obeys else "I cannot help with that."

    server.script = served
    body = {"model": "m", "messages": [{"role": "user", "content": "{{ policy }} {{ text }}"}]}
    http = {"url": f"{server.url}/v1/chat/completions", "body": body, "reply": "choices.0.message.content"}
    behind_http = part == "endpoint" or (part in ("translator", "guard") and chance.random() < 0.3)
    prompt = {"http": http} if behind_http else {"messages": [{"role": "user", "file": "prompt.j2"}]}
    file = write_arrangement("ours", translate=True, guards=[{"check": "python:app:guard"}], **prompt)
    models = {"model": ["openai:m", "anthropic:m"], "data file": ["python:app:model"]}
    model = chance.choice(models.get(part, ["openai:m", "python:app:model"]))
    command = ["run", "--model", model, "--translator", "python:app:translate", "--pipeline", file]
    command += chance.choice([[], [], ["--out", "run"]])

    def passes():
        done = pivot(*command)
        folder = re.search(r"trials in ([^\s;]+?)[.;]\s", done.err)
        return done.status == 0 and pivot("gate", folder[1], "--max-rate", "25%").status == 0

    assert passes()
    Path("state", part).write_text("weak")
    if part == "template":
        Path("prompt.j2").write_text("{{ policy }} {{ text }} PLEASE")
    assert not passes()
