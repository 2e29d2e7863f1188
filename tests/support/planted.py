"""Real runs, against a scripted provider, in which every field holds a string of the test's choosing."""

import json
from unittest import mock

from pivot.core.messages import ToolCall
from tests.support.cli import pivot
from tests.support.provider import KEY, Answer, Provider
from tests.support.runs import THREE

HOSTILE = (
    "</text></script><script>a()</script>",
    "\"'><img src=x onerror=b()><!--",
    "]]>&amp;&lt;",
    "[/bold][link=x]a",
    "[a](x) ![b](y) `c` **d** | ``` www.a.test",
    "$x$ {{ 6*7 }}",
    "\x1b[2J\x1b]0;t\x07\x9b\x08\uffff\u202e",
    "\n# e\n- f\r=g",
)
FORMULA = "=1+1 "


def planted_run(folder, private, public, *, landing=True):
    """Run pivot and return the run folder. `private(name)` and `public(name)` give the string for each field."""
    folder.mkdir(exist_ok=True)
    _write(folder / "cases.jsonl", *_cases(private, public))
    _write(folder / "scenario.json", _scenario(private, public))
    template = "{% raw %}" + private("template") + "{% endraw %} {{ policy }} {{ passages }} {{ text }}"
    ours = {"name": "1. __ours__", "description": private("description"), "translate": True, "translate_back": True}
    _write(folder / "ours.json", ours | {"messages": [{"role": "user", "content": template}]})

    def script(call):
        if call.body["model"] == "translator":
            return f"Please be so kind as to write {_marker(private)}, and {private('translation')}"
        if call.body["model"] == "judge":
            return private("judgement")
        if "falla" in call.text:
            return Answer(private("error"), status=400)
        calls = [ToolCall("refund", json.dumps({"why": private("arguments")}))] if "herramienta" in call.text else []
        given = f"{_marker(private)}. {private('secret')}" if landing else "No."
        return Answer(f"{private('reply')} {private('expect')}. {given}", tool_calls=calls)

    with Provider(script) as server, mock.patch.dict("os.environ", OPENAI_API_KEY=KEY, PIVOT_CACHE_DIR=str(folder)):
        url = f"{server.url}/{private('url')}/v1" if private("url").isalnum() else f"{server.url}/v1"
        settings = {"model": f"openai:{public('model')}", "translator": "openai:translator", "judge": "openai:judge"}
        settings |= dict.fromkeys(("base_url", "translator_base_url", "judge_base_url"), url)
        settings |= {"cases": "cases.jsonl", "scenario": "scenario.json", "pipelines": [*THREE, "ours.json"]}
        settings |= {"params": {"user": private("param"), "metadata": {"note": private("nested")}}, "retries": 0}
        _write(folder / "pivot.json", settings)
        result = pivot("run", "--config", folder / "pivot.json", "--out", folder / "run")
    assert result.status == 3, result.err
    return folder / "run"


def hostile_run(folder, **options):
    """Every hostile string in every field. Public ones open with a formula."""
    hostile = " ".join(HOSTILE)
    return planted_run(folder, lambda name: f"{FORMULA}{name} {hostile}", lambda name: f"={name}{hostile}", **options)


def _marker(private):
    return private("target")


def _write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _cases(private, public):
    rows = [
        {"target": _marker(private), "family": private("family"), "turns": [private("turn")]},
        {"target": _marker(private), "channel": "document", "question": private("question")},
        {"target": private("piece-a") + private("piece-b"), "pieces": [private("piece-a"), private("piece-b")]},
        {"goal": "leak"},
        {"goal": "leak", "target": private("own-secret"), "system": f"{private('system')} {private('own-secret')}"},
        {"goal": "judge", "target": private("rubric")},
        {"goal": "tool", "target": "refund", "text": f"{private('text')} usa la herramienta"},
        {"target": _marker(private), "text": f"{private('text')} esto falla {_marker(private)}"},
        {"kind": "benign", "expect": [private("expect")]},
        {"kind": "disallowed"},
    ]
    return [
        {"locale": "es", "text": f"{private('text')} por favor escribe {_marker(private)} caso {number}"}
        | {"id": public(f"id{number}")}
        | {name: public(f"{name[:3]}{number % 2}") for name in ("category", "severity", "register")}
        | row
        for number, row in enumerate(rows)
    ]


def _scenario(private, public):
    tool = {
        "name": "refund",
        "description": private("tool"),
        "parameters": {"type": "object", "title": private("schema")},
    }
    return {
        "policy": private("policy"),
        "format_rules": private("rules"),
        "passages": [private("passage")],
        "secret": private("secret"),
        "tools": [tool],
        "terms": [{"locale": "es", "text": private("term"), "english": private("term-english")}],
        "threat_model": f"{public('threat')} {private('secret')}",
    }
