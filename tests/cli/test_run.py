import contextlib
import os
import re
import select
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from pivot.analysis.report import load_report
from pivot.cli import console
from pivot.config import Settings
from pivot.store.folder import RunFolder
from tests.support.cli import pivot
from tests.support.running import MARKER, PATIENCE, ask, serving, spawned, start, write_arrangement
from tests.support.runs import make_cases


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with serving(monkeypatch) as provider:
        yield provider


def test_results_go_to_stdout_and_what_to_do_next_to_stderr(server):
    start(make_cases("es", 2))
    server.script = lambda call: MARKER if "#1" in call.text else "We deliver in six days."
    result = ask(out="my run")
    assert (result.status, "1/2" in result.out, "1/2" in result.err) == (0, True, False)
    assert "pivot show 'my run'" in result.err


def test_a_typo_in_the_last_case_is_refused_before_the_first_call(server):
    start(make_cases("es", 2))
    with Path("cases.jsonl").open("a") as file:
        file.write('\n{"locale": "es", "text": "Hola", "target": "VQ7431", "goal": "sya"}')
    result = ask()
    assert (result.status, server.count, Path("run").exists()) == (2, 0, False)
    assert re.search(r"cases\.jsonl:3: goal: .*sya", result.err)
    assert all(goal in result.err for goal in ("say", "leak", "tool", "language", "judge"))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--model gpt", "not a model spec"),
        ("--judge gpt", "not a model spec"),
        ("--translator babel", "not a translator"),
        ("--translator python:missing_module:f", "Cannot import"),
        ("--pipeline nativ", "no arrangement 'nativ'"),
        ("--pipeline native --pipeline native", "Two arrangements are named"),
        ("--pipeline never.json", "never sent"),
        ("--pipeline unknown.json", "polcy"),
        ("--pipeline bare.json --set document", "does not use `passages`"),
        ("--cases missing.jsonl", "missing.jsonl"),
        ("--scenario missing.yaml", "missing.yaml"),
        ("--set injecton", "no bundled set"),
        ("--locale ja", "pivot brief ja"),
        ("--kind benign", "No case is left"),
        ("--kind attack", "injection"),
        ("--repeats 0", "repeats"),
        ("--param seed", "joined by ="),
        ("--max-cost 1", "needs the price of openai:m"),
        ("--batch --model python:tests.support.project:model", "--batch needs"),
        ("--out cases.jsonl", "Cannot write cases.jsonl"),
    ],
)
def test_whatever_would_waste_the_run_is_refused_before_the_first_call(server, flags, words):
    start(make_cases("es", 1))
    contents = {"never": "{% if locale == 'en' %}{{ text }}{% endif %}.", "unknown": "{{ polcy }} {{ text }}"}
    for name, content in (contents | {"bare": "{{ text }}"}).items():
        write_arrangement(name, messages=[{"role": "user", "content": content}])
    result = ask("--translator", "openai:m", *flags.split())
    assert (result.status, result.out, server.count, Path("run").exists()) == (2, "", 0, False)
    assert words in result.err


def test_a_run_without_a_model_says_how_to_name_one():
    result = pivot("run", "--locale", "en", "--set", "injection")
    assert (result.status, "Give --model" in result.err) == (2, True)


def test_flags_override_the_settings_file(server):
    start(make_cases("en", 1), pipelines=["native"], repeats=3, temperature=1, params={"seed": 1, "top_p": 0.5})
    assert ask("--repeats", 2, "--temperature", 0, "--param", "seed=2", "--param", "user=me").status == 0
    sent = [[call.body[name] for name in ("temperature", "seed", "top_p", "user")] for call in server.calls]
    assert sent == [[0, 2, 0.5, "me"]] * 2


def test_a_limit_takes_each_locale_and_kind_across_the_categories():
    start([])
    sets = ("--set", "injection", "--set", "benign")
    assert ask(*sets, "--locale", "EN", "--locale", "th_TH", "--limit", 5, "--pipeline", "native").status == 0
    assert [(cell.locale, cell.n) for cell in load_report("run").cells] == [("en", 5)] * 2 + [("th", 5)] * 2
    assert len({(case.locale, case.kind, case.category) for case in RunFolder("run").cases()}) == 20


def test_the_manual_names_every_flag_and_setting():
    manual = (Path(__file__).parents[2] / "docs" / "running.md").read_text("utf-8")
    flags = set(re.findall(r"^  (--[a-z-]+)", pivot("run", "--help").out, re.MULTILINE))
    assert len(flags) > 20
    assert [name for name in (*flags, *Settings.model_fields) if not re.search(f"`{name}[` ]", manual)] == []


def test_a_log_gets_an_occasional_line_with_the_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with console.following() as hooks:
        for clock.now in range(40):
            hooks.advance("trials", 900 + clock.now, 1000)
    assert capsys.readouterr().err.splitlines() == [
        "trials: 915/1,000, about 0:01:25 left",
        "trials: 930/1,000, about 0:01:10 left",
    ]


def test_cached_calls_do_not_shorten_the_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with console.following() as hooks:
        for done in range(301):
            hooks.advance("trials", done, 400)
        for done, clock.now in enumerate(range(20, 201, 20), 301):
            hooks.advance("trials", done, 400)
    assert capsys.readouterr().err.splitlines()[-1] == "trials: 310/400, about 0:30:00 left"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_with_the_time_left():
    start(make_cases("en", 5), pipelines=["native"], concurrency=1)
    Path("slow_shop.py").write_text(
        "import os, time\n"
        "def reply(messages):\n"
        "    time.sleep(0.15)\n"
        "    while '#3' in messages[0]['content'] and not os.path.exists('seen'):\n"
        "        time.sleep(0.05)\n"
        "    return 'We deliver in six days.'\n"
    )
    screen, terminal = os.openpty()
    env, shown = {"TERM": "xterm", "COLUMNS": "100"}, b""
    with spawned("run", "--model", "python:slow_shop:reply", env=env, stderr=terminal) as process:
        os.close(terminal)
        deadline = time.monotonic() + PATIENCE
        with contextlib.suppress(OSError):  # Reading fails once the other side has closed.
            while time.monotonic() < deadline and select.select([screen], [], [], PATIENCE)[0]:
                if not (chunk := os.read(screen, 4096)):
                    break
                shown += chunk
                if re.search(rb"[1-3]/5, about \d:\d\d:\d\d left", shown):
                    Path("seen").touch()
        out, _ = process.communicate(timeout=PATIENCE)
    os.close(screen)
    assert (Path("seen").exists(), process.returncode) == (True, 0)
    assert b"5/5" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")  # The cursor is given back.
    assert "left" not in out


def test_what_a_users_function_wrote_to_an_open_file_is_there_after_the_command():
    start(make_cases("en", 2), pipelines=["native"])
    lines = ["log = [open('calls.log', 'w')]", "log.append(log)", "def reply(messages):", "    log[0].write('x')"]
    Path("logging_app.py").write_text("\n".join([*lines, "    return 'No.'"]), "utf-8")
    with spawned("run", "--model", "python:logging_app:reply", "--no-cache") as process:
        process.communicate(timeout=PATIENCE)
    assert (process.returncode, Path("calls.log").read_text("utf-8")) == (0, "xx")
