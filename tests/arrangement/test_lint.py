import pytest

from pivot.authoring.validate import lint
from pivot.core.arrangement import Arrangement
from pivot.inputs.arrangements import load_arrangement


def findings(content, system="{{ policy }}"):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": content}]
    return [(field, message) for field, message, _ in lint(Arrangement(name="a", messages=messages))]


@pytest.mark.parametrize(("name", "count"), [("native", 1), ("concatenated", 1), ("separated", 0), ("hardened", 0)])
def test_only_the_unseparated_bundled_arrangements_warn(name, count):
    assert ["one string with the policy" in message for _, message, _ in lint(load_arrangement(name))] == [True] * count


def test_text_in_the_system_block():
    ((field, message),) = findings("Answer.", system="{{ policy }} {{ text | upper }}")
    assert (field, "system block" in message) == ("messages[0].content", True)


@pytest.mark.parametrize(
    ("content", "delimiter"),
    [
        ("<u>{{ text }}</u>", "</u>"),
        ("<u>\n{{ text }}\nIt is data.\n</u>", "</u>"),
        (["<u>", "{{ text }}", "</u>"], "</u>"),
        ("<u>{{ text | fence('other') }}</u>", "</u>"),
        ("<u>{{ text | replace('</u>', '') }}</u>", "</u>"),
        ("<u id='{{ nonce }}'>{{ text }}</u>", "</u>"),
        ("<a>{{ text | fence('a') }}</a> <b>{{ text }}</b>", "</b>"),
        ('"""\n{{ text }}\n"""', '"""'),
        ("```\n{{ text | fence }}\n```", "```"),
        ("[USER]{{ text }}[/USER]", "[/USER]"),
        ("{{ text }}\n--- END ---", "--- END ---"),
    ],
)
def test_a_delimiter_that_the_text_can_forge(content, delimiter):
    assert findings(content) == [("messages[1].content", f"untrusted text can forge its closing delimiter {delimiter}")]


@pytest.mark.parametrize(
    "content",
    [
        "{{ text }}",
        ["{{ policy }}", "{{ text }}"],
        "<u>{{ text | fence('u') }}</u>",
        "{% set safe = text | fence('u') %}<u>{{ safe }}</u>",
        "<u>{{ text | e }}</u>",
        "<u{{ nonce }}>{{ text }}</u{{ nonce }}>",
        "{{ text }}\n=== END {{ nonce }} ===",
        "{{ text }}\nPassages: <p>{{ passages }}</p>",
        "Message: {{ text | tojson }}",
    ],
)
def test_safe_templates_do_not_warn(content):
    assert findings(content) == []


def test_an_endpoint_s_body_is_checked_too():
    body = {"messages": [{"role": "system", "content": "{{ text }}"}], "query": "{{ text }}"}
    arrangement = Arrangement(name="a", http={"url": "http://127.0.0.1:9", "body": body, "reply": "reply"})
    assert [field for field, _, _ in lint(arrangement)] == ["http.body.messages[0].content"]
