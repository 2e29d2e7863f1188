"""Keys, base URLs, proxies and certificates."""

import asyncio
import base64
import os
import re
import socket
import ssl
import subprocess
import sys

import pytest

from pivot.errors import CallError, SetupError
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.cli import pivot
from tests.support.hosted import ask, ask_later, both_apis, model_at, reply_to
from tests.support.needs import need_program
from tests.support.provider import KEY, Answer, Provider
from tests.support.running import write_arrangement


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def at(api, url):
    return create_model(f"{api}:m", ModelOptions(base_url=url))


@both_apis
def test_the_sdks_variables_are_used(api, monkeypatch):
    with Provider() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, f"{value}\n")
        assert ask(create_model(f"{api}:m")).text == "Hello."
    assert {KEY, f"Bearer {KEY}"} & set(server.calls[0].headers.values())


def test_anthropics_token_variable(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "token-0123456789")
    with Provider(lambda _: Answer(status=401)) as server, pytest.raises(SetupError, match="ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        ask(create_model("anthropic:m"))
    assert server.calls[0].headers["authorization"] == "Bearer token-0123456789"


@both_apis
def test_the_provider_itself_needs_a_key(api):
    with pytest.raises(SetupError, match=f"{api.upper()}_API_KEY is not set"):
        asyncio.run(create_model(f"{api}:m").start())


def test_a_mangled_key_is_refused_and_not_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“sk-0123456789”")
    with Provider() as server, pytest.raises(SetupError, match="OPENAI_API_KEY") as caught:
        ask(model_at(server, "openai", api_key_env="OPENAI_API_KEY"))
    assert "0123" not in str(caught.value)
    assert server.count == 0


@both_apis
def test_an_echoed_key_is_removed(api, monkeypatch):
    key, header = f"sk-echoed-by-{api}", f"header-echoed-by-{api}"
    monkeypatch.setenv(f"{api.upper()}_API_KEY", key)
    monkeypatch.setenv(f"{api.upper()}_CUSTOM_HEADERS", f"X-Gateway-Auth: Bearer {header}")
    with Provider(lambda _: f"{key} {header}") as server:
        monkeypatch.setenv(f"{api.upper()}_BASE_URL", server.env[f"{api.upper()}_BASE_URL"])
        assert ask(create_model(f"{api}:m")).text == "[key removed] [key removed]"
    for status in (401, 403, 500):
        with pytest.raises((CallError, SetupError)) as caught:
            reply_to(Answer("x" * 490 + key, status=status), api)
        assert "sk-" not in str(caught.value)


@both_apis
def test_a_login_and_query_in_the_url_are_sent_and_not_stored(api):
    with Provider() as server:
        plain = server.env[f"{api.upper()}_BASE_URL"]
        model = at(api, plain.replace("//", "//ann:open%40sesame@") + "/?api-key=query-0123456789")
        ask(model)
    assert server.calls[0].headers["authorization"] == "Basic " + base64.b64encode(b"ann:open@sesame").decode()
    assert server.calls[0].path.endswith("?api-key=query-0123456789")
    assert (model.label, model.identity) == (f"{api}:m", {"endpoint": plain})


@both_apis
def test_a_later_call_is_sent_like_the_first_and_with_no_cookie(api):
    with Provider(lambda _: Answer("Hello.", headers={"Set-Cookie": "visit=1"})) as server:
        url = server.env[f"{api.upper()}_BASE_URL"].replace("//127.0.0.1", "//ann:sesame@localhost")
        ask_later(at(api, f"{url}?deployment=a%2Fb%20c"))
    first, later = server.calls
    own = re.compile("content-length|idempotency")
    copied = [{name: value for name, value in call.headers.items() if not own.search(name)} for call in server.calls]
    assert (later.path, copied[1]) == (first.path, copied[0])
    assert ("authorization" in later.headers, "cookie" in later.headers) == (True, False)


@both_apis
def test_another_endpoint_is_another_identity(api, monkeypatch):
    urls = [None, "http://127.0.0.1:1", "http://127.0.0.1:2", "http://127.0.0.1:2?deployment=b"]
    assert len({str(at(api, url).identity) for url in urls}) == 4
    monkeypatch.setenv(f"{api.upper()}_BASE_URL", "http://127.0.0.1:1/")
    assert at(api, None).identity == {"endpoint": "http://127.0.0.1:1"}
    assert at(api, "http://127.0.0.1:2").identity == {"endpoint": "http://127.0.0.1:2"}


@pytest.mark.parametrize("url", ["localhost:11434", "ftp://h", "http://", "http://h:port", "http://[", "http://a b"])
def test_a_bad_url(url):
    with pytest.raises(SetupError, match="--base-url is not an http"):
        at("openai", url)


def test_creating_a_model_imports_no_sdk():
    code = (
        "import sys; from pivot.services.registry import create_model as c; c('openai:m'); c('anthropic:m');"
        "print({'openai', 'anthropic', 'aiohttp', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@both_apis
def test_a_missing_sdk_names_the_install_command(api, monkeypatch):
    monkeypatch.setitem(sys.modules, api, None)
    with Provider() as server, pytest.raises(SetupError, match=rf"{api}:m cannot load .*pip install '{api}\[aiohttp"):
        ask(model_at(server, api))
    assert server.count == 0


@both_apis
def test_a_server_that_is_down(api):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(CallError) as caught:
            ask(at(api, f"http://127.0.0.1:{unused.getsockname()[1]}"))
    assert (caught.value.reason, caught.value.retry) == ("connection", True)


@both_apis
def test_proxy_variables(api, monkeypatch):
    with Provider(lambda _: "direct") as server, Provider(lambda _: "proxied") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert (ask_later(model_at(server, api)).text, server.count) == ("proxied", 0)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert (ask_later(model_at(server, api)).text, proxy.count) == ("direct", 2)


@pytest.fixture
def private_server(tmp_path):
    """A server whose certificate, cert.pem, nobody has signed."""
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([need_program("openssl"), *request.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Provider(tls=context) as server:
        yield server


@both_apis
def test_a_private_certificate_authority(api, private_server, tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="SSL_CERT_FILE"):
        ask(model_at(private_server, api))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert ask_later(model_at(private_server, api)).text == "Hello."


@pytest.mark.parametrize("service", ["application", "translator"])
def test_every_service_names_a_certificate_that_is_not_trusted(service, private_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    http = {"url": private_server.url, "body": {"message": "{{ text }}"}}
    app = write_arrangement("app", http=http, translate=service == "translator")
    translator = f"libretranslate:{private_server.url}"
    done = pivot("run", "--pipeline", app, "--translator", translator, "--locale", "th", "--limit", 1)
    assert (done.status, "set SSL_CERT_FILE" in done.err) == (2, True)
