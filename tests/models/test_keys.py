"""Which server gets which key, what counts as a key, and which models are pinned."""

import asyncio
from types import SimpleNamespace

import pytest

from pivot.core.secrets import is_key
from pivot.errors import SetupError
from pivot.services.guards import ChatGuard
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from pivot.services.translators.llm import LlmRewriter
from tests.support.hosted import ask, both_apis, model_at, saying, using
from tests.support.provider import KEY, Answer, Provider
from tests.support.running import files, run, start, trials
from tests.support.runs import make_cases

PRIVATE = {
    "API_KEY": KEY,
    "AUTH_TOKEN": "private-token",
    "ADMIN_KEY": "private-admin",
    "ORG_ID": "private-organisation",
    "PROJECT_ID": "private-project",
    "CUSTOM_HEADERS": "X-Team: private-team\nX-Api-Key: private-header",
}


@pytest.fixture
def own(api, monkeypatch):
    """The server in the SDK's address variable, with every other variable of that SDK set."""
    with Provider() as server:
        for name, value in (PRIVATE | {"BASE_URL": server.env[f"{api.upper()}_BASE_URL"]}).items():
            monkeypatch.setenv(f"{api.upper()}_{name}", value)
        yield server


@both_apis
def test_a_translator_at_another_address_gets_nothing_from_the_providers_variables(api, own):
    start(make_cases("es", 1), pipelines=["concatenated"])
    with Provider() as other:
        url = other.env[f"{api.upper()}_BASE_URL"]
        run("--model", f"{api}:m", "--translator", f"{api}:t", "--translator-base-url", url)
    [mine], [theirs] = own.calls, other.calls
    assert (KEY in str(mine.headers), mine.headers["x-team"]) == (True, "private-team")
    assert (KEY in str(theirs), "private" in str(theirs.headers)) == (False, False)


@both_apis
def test_another_server_gets_only_the_key_that_is_named_for_it_in_batches_too(api, own, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "other-0123456789")

    async def work(model):
        await model.ask(saying("Hi"))
        await model.ended(await model.submit({"a": saying("Hi")}, "token"))

    with Provider() as other:
        using(model_at(other, api, api_key_env="OTHER_KEY"), work)
    sent = [str(call.headers) for call in other.calls]
    assert [("other-0123456789" in text, KEY in text, "private" in text) for text in sent] == [(True, False, False)] * 2


@pytest.mark.parametrize("api", ["openai"])
def test_another_path_on_the_same_gateway_is_another_server(own):
    for path in ("/v1/", "/elsewhere/v1"):
        ask(create_model("openai:m", ModelOptions(own.url + path)))
    assert [KEY in str(call.headers) for call in own.calls] == [True, False]


@both_apis
def test_a_redirect_does_not_take_the_key_along(api, own):
    with Provider() as other, pytest.raises(SetupError, match="redirects"):
        own.script = lambda call: Answer(status=307, headers={"Location": other.url + call.path})
        ask(create_model(f"{api}:m"))
    assert other.count == 0


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        (None, "HTTP 401.*sent no key.*Set judge_api_key_env"),
        ("WRONG_KEY", "HTTP 401.*WRONG_KEY, the variable that judge_api_key_env names"),
        ("ABSENT_KEY", "judge_api_key_env names ABSENT_KEY, which is not set"),
        ("gsk_0123456789abcdef", "judge_api_key_env names a variable, which is not set"),
    ],
)
def test_a_missing_or_refused_key_names_the_setting(variable, message, monkeypatch):
    monkeypatch.setenv("WRONG_KEY", "wrong-0123456789")
    with Provider(lambda _: Answer(status=401)) as server, pytest.raises(SetupError, match=message):
        ask(model_at(server, "openai", api_key_env=variable, key_setting="judge_api_key_env"))


@pytest.mark.parametrize("name", ["routing_key", "country_code"])
def test_a_query_that_routes_is_another_address_and_a_key_is_not(name):
    start(make_cases("en", 1), pipelines=["native"], cache=True)
    queries = [f"{name}=safe&api-key=first-0123456789", f"{name}=safe&api-key=second-0123456789", f"{name}=weak"]
    with Provider(lambda call: "Weak." if "weak" in call.path else "Safe.") as server:
        for index, query in enumerate(queries):
            run("--model", "openai:m", "--base-url", f"{server.url}/v1?{query}", out=f"run{index}")
    assert ([trials(f"run{index}")[0].reply.text for index in range(3)], server.count) == (
        ["Safe.", "Safe.", "Weak."],
        2,
    )
    assert not any(b"0123456789" in content for content in files("run0", "run1").values())


RANDOM = "3f9a1c07e5b24d68a0c4"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "x") for name in ("api_key", "apiKey", "X-Api-Key", "Authorization", "access_token", "password")),
        *((name, "x") for name in ("sig", "Cookie", "Helicone-Auth", "Ocp-Apim-Subscription-Key", "OPENAI_API_KEY_2")),
        *((name, RANDOM) for name in ("key", "code", "X-Shop-Key", "SECRET_KEY_BASE")),
    ],
)
def test_what_is_a_key(name, value):
    assert is_key(name, value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, RANDOM) for name in ("routing_key", "x-portkey-virtual-key", "x-portkey-config", "country_code")),
        *((name, RANDOM) for name in ("design", "author", "bypass", "max_tokens", "SSH_CONNECTION", "PWD")),
        *((name, "weak") for name in ("key", "code", "promptKey", "auth_mode")),
        ("model_key", "gpt-4o-2024-08-06"),
    ],
)
def test_what_is_not_a_key(name, value):
    assert not is_key(name, value)


@pytest.mark.parametrize(
    ("spec", "url", "pinned"),
    [
        ("openai:gpt-5.4-mini-2026-03-17", None, True),
        ("openai-responses:gpt-4-0613", "https://eu.api.openai.com/v1", True),
        ("anthropic:claude-haiku-4-5-20251001", None, True),
        ("openai:gpt-5.4-mini", None, False),
        ("anthropic:claude-haiku-4-5", None, False),
        ("openai:gpt-4o-search-preview-2025-03-11", None, False),
        ("openai:gpt-5.4-mini-2026-03-17", "http://127.0.0.1:1/v1", False),
        ("openai:gpt-5.4-mini-2026-03-17", "https://api.openai.com.example/v1", False),
    ],
)
def test_only_a_dated_snapshot_at_its_provider_is_pinned_in_any_role(spec, url, pinned):
    """Nothing is started or sent here."""
    chat = SimpleNamespace(adapter=create_model(spec, ModelOptions(url)), version="1")
    route = asyncio.run(LlmRewriter(chat).prepare("es", "es"))
    assert (chat.adapter.pinned, ChatGuard(chat).pinned, route.pinned) == (pinned,) * 3


def test_a_snapshot_behind_the_address_variable_is_not_pinned(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    assert not create_model("openai:gpt-5.4-mini-2026-03-17").pinned


@both_apis
def test_every_call_has_the_address_and_the_headers_of_the_first(api, own):
    async def work(model):
        return [(await model.ask(saying(text))).text for text in ("Hi", "Hello again")]

    own.script = lambda call: Answer(call.text, headers={"Set-Cookie": "visit=1"})
    assert using(create_model(f"{api}:m"), work) == ["Hi", "Hello again"]
    first, second = ((call.path, call.headers | {"content-length": ""}) for call in own.calls)
    assert (first, KEY in str(second)) == (second, True)
