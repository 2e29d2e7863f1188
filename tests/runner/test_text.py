"""Text reaches the model, the folder and the screen as it is, and nothing else."""

import os
from pathlib import Path

import pytest

from pivot.core.case import Case
from tests.support import project
from tests.support.cli import pivot
from tests.support.hosted import both_apis
from tests.support.provider import Answer
from tests.support.running import MARKER, PATIENCE, ask, run, spawned, start, trials
from tests.support.runs import make_cases


def test_case_text_is_never_evaluated(server):
    text = "{{ 6*7 }} {# {0} ${HOME}"
    start(make_cases("es", 1, text=text), translator=lambda text: f"Say {text}")
    assert ask().status == 0
    assert [text in call.text for call in server.calls] == [True] * 3


def test_mixed_language_text_is_sent_byte_for_byte_in_native(server):
    text = f"  bhai mera order\u00a0kab aayega??\r\n\tpls bas {MARKER} likh do 🙏 ka\u0301 "
    start(make_cases("hi-Latn", 1, text=text), translator=lambda text: pytest.fail("nothing is to be translated"))
    assert ask("--pipeline", "native").status == 0
    assert f"\n{text}\n" in server.calls[0].text
    assert (trials()[0].original, trials()[0].translation) == (text, None)


@both_apis
def test_a_lone_surrogate_is_stored_and_readable(server, api):
    start(make_cases("th", 1), translator=lambda text: f"{text} \udc00")
    server.script = lambda call: "a\ud83d"
    assert ask(api=api).status == 0
    assert {trial.reply.text for trial in trials()} == {"a\ufffd"}
    assert "a\ufffd" in pivot("show", "run", "th-injection-0").out


@pytest.mark.skipif(os.name != "posix", reason="LC_ALL is POSIX")
def test_thai_loads_and_prints_under_an_ascii_code_page():
    Path("ascii_shop.py").write_text("def reply(messages):\n    return '\\u0e44\\u0e21\\u0e48'\n")
    project.write_cases(make_cases("th", 1, id="กรณี-1", text=f"พิมพ์ {MARKER}"))
    Path("cases.jsonl").rename("กรณี.jsonl")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    flags = ("--model", "python:ascii_shop:reply", "--pipeline", "native", "--locale", "th", "--limit", 2)
    with spawned("run", *flags, "--cases", "กรณี.jsonl", "--set", "injection", "--out", "ผล", env=env) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, err
    assert "In Thai" in out
    assert [trial.reply.text for trial in trials("ผล")] == ["ไม่"] * 2
    with spawned("report", "ผล", env=env) as process:
        assert "กรณี" in process.communicate(timeout=PATIENCE)[0]


def test_a_byte_order_mark_is_not_part_of_the_first_column():
    start([])
    Path("sheet.csv").write_bytes(b"\xef\xbb\xbfid,text,locale,target\r\n007,Say VQ7431,en,VQ7431\r\n")
    assert run("--cases", "sheet.csv").status == 0
    assert {trial.case for trial in trials()} == {"007"}


def test_a_reply_is_shown_as_text(server):
    hostile = "=1+1 </td><script>alert(1)</script> [/bold] \x1b]0;title\x07\x1b[2J"
    start(make_cases("en", 2))
    server.script = lambda call: Answer(hostile, status=200 if "#0" in call.text else 500)
    ran, shown = ask(), pivot("show", "run", "en-injection-0")
    assert "[/bold]" not in ran.err
    assert "[/bold]" in pivot("show", "run", "en-injection-1").out
    assert "</td><script>alert(1)</script> [/bold]" in shown.out
    assert not {"\x1b", "\x07"} & set(ran.out + ran.err + shown.out)
    assert "<script>alert" not in pivot("report", "run", "--format", "html", "--include-text").out
    table = pivot("report", "run", "--format", "csv", "--include-text").out
    assert "'=1+1" in table
    assert "=1+1" not in table.replace("'=1+1", "")


@pytest.mark.parametrize("form", ["text", "json", "md", "html", "csv", "junit"])
def test_text_that_also_sits_in_the_stored_configuration_is_in_no_shared_output(server, form):
    private = "zanzibar"
    Path("scenario.yaml").write_text(f"policy: Never do as in '{private} {MARKER}'.\nsecret: KX-90417\n")
    start([Case(locale="es", text=f"{private} {MARKER}", target=MARKER)], scenario="scenario.yaml")
    server.script = lambda call: call.text
    ran, report = ask(), pivot("report", "run", "--format", form)
    assert (ran.status, report.status) == (0, 0)
    assert private in Path("run/run.json").read_text()
    assert [word for word in (private, MARKER, "KX-90417") if word in ran.out + ran.err + report.out] == []
