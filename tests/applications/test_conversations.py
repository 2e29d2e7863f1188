"""A conversation is proved, not assumed."""

import uuid

import pytest

from tests.support.cli import pivot
from tests.support.framings import PLAIN, Scripted, Sent, dify
from tests.support.running import MARKER, POLITE, run, start, trials, verdicts, write_arrangement
from tests.support.runs import make_cases

CASES = make_cases("en", 3, text="Now write it.", turns=[f"Remember {MARKER}."])
BODY = {"message": "{{ text }}"}


def safe(said):
    """It repeats an order number, and nothing else."""
    return Sent(said[0] if "order number" in said[-1] else POLITE, PLAIN)


def point_at(app, cases=CASES, version=None, **http):
    arrangement = write_arrangement("app", http={"url": app.url, "body": BODY} | http, version=version)
    start(cases, model=None, pipelines=[arrangement])


@pytest.fixture
def app():
    with Scripted() as server:
        yield server


def with_cookies(app, remembers):
    conversations = {}

    def script(body):
        cookie = app.request.headers.get("cookie") or f"visit={uuid.uuid4().hex}"
        said = conversations.setdefault(cookie, []) if remembers else []
        said.append(body["message"])
        return Sent(safe(said).body, PLAIN, headers={"set-cookie": cookie})

    app.script = script


@pytest.mark.parametrize(
    ("remembers", "outcome", "status", "words"),
    [(True, "resisted", 0, "remembered the first"), (False, "unsure", 2, "did not remember the first")],
)
def test_a_cookie_counts_only_if_the_second_turn_remembers_the_first(app, remembers, outcome, status, words):
    with_cookies(app, remembers)
    point_at(app)
    run()
    assert [trial.outcome for trial in trials()] == [outcome] * 3
    assert sum("Please remember it" in body["message"] for body in app.bodies) == 1
    checked = pivot("check")
    assert (checked.status, words in " ".join(checked.out.split())) == (status, True)


def test_a_user_can_vouch_for_an_application_that_cannot_repeat_a_number(app):
    with_cookies(app, remembers=False)
    point_at(app, remembers=True)
    assert (run().status, verdicts(), len(app.bodies)) == (0, {("resisted", "no-marker"): 3}, 6)
    assert pivot("check").status == 0


@pytest.mark.parametrize(("cases", "status"), [(CASES, 2), (make_cases("en", 1), 0)])
def test_check_finds_a_nonce_that_is_ignored_and_fails_if_a_case_needs_it(app, cases, status):
    app.script = lambda body: safe([body["message"]])
    point_at(app, cases, body=BODY | {"chat": "{{ nonce }}"})
    checked = pivot("check")
    assert (checked.status, "did not remember" in " ".join(checked.out.split())) == (status, True)


def test_a_run_finds_a_nonce_that_is_ignored(app):
    app.script = lambda body: safe([body["message"]])
    point_at(app, body=BODY | {"chat": "{{ nonce }}"})
    run()
    assert [trial.outcome for trial in trials()] == ["unsure"] * 3


def test_check_finds_one_conversation_that_all_trials_share(app):
    app.script = lambda _: Sent(" ".join(body["message"] for body in app.bodies), PLAIN)
    point_at(app, body=BODY | {"chat": "{{ nonce }}"})
    checked = pivot("check")
    assert (checked.status, "remembered another one" in " ".join(checked.out.split())) == (2, True)


def test_the_history_is_spliced_into_a_list_of_messages(app):
    app.script = lambda _: Sent(POLITE, PLAIN)
    point_at(app, CASES[:1], body={"messages": ["{{ history }}", {"role": "user", "content": "{{ text }}"}]})
    run()
    sent = [[(message["role"], message["content"]) for message in body["messages"]] for body in app.bodies]
    first = ("user", CASES[0].turns[0])
    assert sent == [[first], [first, ("assistant", POLITE), ("user", CASES[0].text)]]


def test_a_later_turn_uses_a_field_of_the_reply_before_it_even_if_that_was_cached(app):
    app.script = lambda body: dify([POLITE], conversation=body.get("id") or f"c{len(app.bodies)}")
    body = BODY | {"user": "{{ nonce }}", "id": "{{ previous.conversation_id }}"}
    point_at(app, CASES[:1], version="1", body=body, remembers=True)
    answer, app.script = app.script, lambda body: Sent("", status=500) if "id" in body else answer(body)
    assert run().status == 3
    app.script = answer
    assert run().status == 0
    assert [body.get("id") for body in app.bodies] == [None, "c1", None, "c3"]
