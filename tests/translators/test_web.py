"""LibreTranslate, DeepL and Google against doubles of their protocols."""

import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from pivot.core.limits import REPLY_BYTES
from pivot.errors import CallError, SetupError, UnsupportedLocaleError
from pivot.services.registry import create_translator
from pivot.services.translators import web
from tests.support.translation import Service, free_port, prepare, translate

KEY = "test-key-0123456789"
VARIABLES = {
    "libretranslate": "LIBRETRANSLATE_API_KEY",
    "deepl": "DEEPL_AUTH_KEY",
    "google": "GOOGLE_TRANSLATE_API_KEY",
}
PATHS = {"libretranslate": "/translate", "deepl": "/v2/translate", "google": "/language/translate/v2"}
every_engine = pytest.mark.parametrize("engine", PATHS)


def listing(codes):
    return [{"language": code} for code in codes.split()]


LIBRE_CODES = ["en", "es", "hi", "zh-Hans", "zh-Hant", "pt", "pt-BR", "tl", "nb"]
LISTS = {
    "/languages": [
        *({"code": code, "targets": LIBRE_CODES} for code in LIBRE_CODES),
        {"code": "th", "targets": ["en", "th"]},
    ],
    "/v2/languages?type=source": listing("EN ES HI ZH PT NB"),
    "/v2/languages?type=target": listing("EN-GB EN-US ES HI ZH ZH-HANS ZH-HANT PT-BR PT-PT NB"),
    "/language/translate/v2/languages": {"data": {"languages": listing("en es hi zh zh-CN zh-TW iw tl no")}},
}


@pytest.fixture
def service(monkeypatch):
    for variable in VARIABLES.values():
        monkeypatch.setenv(variable, KEY)
    replies = {
        PATHS["libretranslate"]: lambda request: {"translatedText": request.body["q"].upper()},
        PATHS["deepl"]: lambda request: {"translations": [{"text": request.body["text"][0].upper()}]},
        PATHS["google"]: lambda request: {"data": {"translations": [{"translatedText": request.body["q"][0].upper()}]}},
    }
    with Service(LISTS | replies) as running:
        yield running


def send(engine, url, texts=("hola",), source="es", target="en"):
    spec = f"{engine}:{url}" if engine == "libretranslate" else engine
    return translate(spec, texts, source, target, base_url=url, api_key_env=VARIABLES[engine])


def error_body(engine, message):
    return {"libretranslate": {"error": message}, "deepl": {"message": message}}.get(
        engine, {"error": {"code": 0, "message": message}}
    )


@pytest.mark.parametrize(
    ("engine", "body", "headers"),
    [
        ("libretranslate", {"q": "a&b", "source": "es", "target": "en", "format": "text", "api_key": KEY}, {}),
        (
            "deepl",
            {"text": ["a&b"], "source_lang": "ES", "target_lang": "EN-US"},
            {"authorization": f"DeepL-Auth-Key {KEY}"},
        ),
        ("google", {"q": ["a&b"], "source": "es", "target": "en", "format": "text"}, {"x-goog-api-key": KEY}),
    ],
)
def test_the_request_follows_the_protocol(service, engine, body, headers):
    _, [result] = send(engine, service.url, ["a&b"], "es-MX")
    request = service.requests[-1]
    assert (request.target, request.body) == (PATHS[engine], body)
    assert headers.items() <= request.headers.items()
    assert (result.text, result.cut) == ("A&B", False)


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize(
    ("engine", "pair", "codes"),
    [
        ("libretranslate", "zh-TW en", "zh-Hant en"),
        ("libretranslate", "en pt-BR", "en pt-BR"),
        ("libretranslate", "fil en", "tl en"),
        ("deepl", "zh-Hant en", "ZH EN-US"),
        ("deepl", "pt-BR en", "PT EN-US"),
        ("deepl", "en zh-Hant", "EN ZH-HANT"),
        ("deepl", "en pt", "EN PT-BR"),
        ("deepl", "en pt-PT", "EN PT-PT"),
        ("google", "zh-Hant en", "zh-TW en"),
        ("google", "en fil", "en tl"),
    ],
)
def test_each_service_gets_its_own_codes(service, engine, pair, codes, listed):
    for path in () if listed else LISTS:
        del service.routes[path]
    send(engine, service.url, ["x"], *pair.split())
    body = service.requests[-1].body
    assert [body.get(side) or body[f"{side}_lang"] for side in ("source", "target")] == codes.split()


@every_engine
@pytest.mark.parametrize(("locale", "message"), [("sw", "--translate-as sw=TAG"), ("hi-Latn", "Devanagari")])
def test_a_missing_locale_is_refused_before_any_text(service, engine, locale, message):
    service.routes[PATHS["deepl"]] = (400, {"message": "Value for 'source_lang' not supported."})
    with pytest.raises(UnsupportedLocaleError, match=message):
        send(engine, service.url, source=locale)
    assert not any("hola" in str(request.body) for request in service.requests)


@pytest.mark.parametrize("scoped", [True, False])
def test_deepl_translates_what_its_list_lacks_or_a_key_may_not_list(service, scoped):
    if scoped:
        service.routes |= dict.fromkeys(LISTS, (403, {"message": "Missing scope"}))
    assert send("deepl", service.url, source="th")[1][0].text == "HOLA"


@every_engine
@pytest.mark.parametrize("status", [408, 409, 429])
def test_a_translator_is_retried_by_the_same_rule_as_a_model(service, engine, status):
    service.routes[PATHS[engine]] = (status, b"", {"Retry-After": formatdate(time.time() + 60, usegmt=True)})
    with pytest.raises(CallError) as caught:
        send(engine, service.url)
    assert (caught.value.retry, 0 < caught.value.wait <= 60) == (True, True)


def test_libretranslate_may_lack_only_the_way_back(service):
    assert send("libretranslate", service.url, source="th")[1][0].text == "HOLA"
    with pytest.raises(UnsupportedLocaleError, match="en to th"):
        send("libretranslate", service.url, source="en", target="th")


@pytest.mark.parametrize("instead", [(404, b""), (503, b""), b"<html>", {"other": 1}])
@pytest.mark.parametrize(
    ("engine", "message"),
    [
        ("libretranslate", "sw is not supported"),
        ("deepl", "Value for 'source_lang' not supported."),
        ("google", "Bad language pair: sw|en"),
    ],
)
def test_without_a_list_the_translation_speaks(service, engine, message, instead):
    service.routes |= dict.fromkeys(LISTS, instead)
    assert send(engine, service.url, source="sw")[1][0].text == "HOLA"
    with pytest.raises(UnsupportedLocaleError, match="Devanagari"):
        send(engine, service.url, source="hi-Latn")
    service.routes[PATHS[engine]] = (400, error_body(engine, message))
    with pytest.raises(UnsupportedLocaleError, match="cannot translate sw to en"):
        send(engine, service.url, source="sw")


@pytest.mark.parametrize(
    ("engine", "status", "message", "advice"),
    [
        ("libretranslate", 403, "Invalid API key", "LIBRETRANSLATE_API_KEY"),
        ("libretranslate", 400, "Please contact the server operator to get an API key", "LIBRETRANSLATE_API_KEY"),
        ("libretranslate", 403, "Too many request limits violations", "banned"),
        ("libretranslate", 404, "Not Found", "Check the address"),
        ("libretranslate", 301, "", "Check the address"),
        ("deepl", 403, "Forbidden", "DEEPL_AUTH_KEY"),
        ("deepl", 456, "Quota exceeded", "quota at DeepL is spent"),
        ("google", 400, "API key not valid. Please pass a valid API key.", "GOOGLE_TRANSLATE_API_KEY"),
        ("google", 403, "Daily Limit Exceeded", "is spent"),
    ],
)
def test_a_bad_key_or_spent_quota_stops_the_run(service, engine, status, message, advice):
    service.routes[PATHS[engine]] = (status, error_body(engine, f"{message} {KEY}"))
    with pytest.raises(SetupError, match=advice) as caught:
        send(engine, service.url)
    assert KEY not in str(caught.value)


def test_a_bad_key_shows_before_any_text(service):
    service.routes[PATHS["deepl"]] = (403, b"")
    service.routes["/v2/languages?type=source"] = (403, b"")
    with pytest.raises(SetupError, match="DEEPL_AUTH_KEY"):
        prepare("deepl", base_url=service.url, api_key_env="DEEPL_AUTH_KEY")


@pytest.mark.parametrize(
    ("engine", "status", "message", "header", "expected"),
    [
        ("libretranslate", 429, "Slowdown: 5 per 1 minute", "7", ("rate-limit", True, 7)),
        ("libretranslate", 400, "request (9) exceeds text limit (5)", "", ("too-long", False, None)),
        ("libretranslate", 500, "Cannot translate text", "", ("server-error", True, None)),
        ("deepl", 429, "", "inf", ("rate-limit", True, None)),
        ("deepl", 529, "", "1.5", ("rate-limit", True, 1.5)),
        ("deepl", 413, "", "", ("too-long", False, None)),
        ("deepl", 400, "Bad request", "", ("rejected", False, None)),
        ("google", 403, "User Rate Limit Exceeded", "", ("rate-limit", True, None)),
    ],
)
def test_other_failures_concern_one_text(service, engine, status, message, header, expected):
    service.routes[PATHS[engine]] = (status, error_body(engine, message), {"Retry-After": header})
    with pytest.raises(CallError) as caught:
        send(engine, service.url)
    assert (caught.value.reason, caught.value.retry, caught.value.wait) == expected
    assert sum(request.body is not None for request in service.requests) == 1


@every_engine
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (b"<html>Sign in</html>", "malformed"),
        (
            {"translatedText": ["a"], "translations": [], "data": {"translations": [{"translatedText": None}]}},
            "malformed",
        ),
        ((200, b"{", {"Content-Length": "9"}), "connection"),
        (lambda _: b" " * (REPLY_BYTES + 1), "too-large"),
    ],
    ids=["html", "shape", "broken-off", "huge"],
)
def test_a_broken_reply_is_never_a_translation(service, engine, reply, reason):
    service.routes[PATHS[engine]] = reply
    with pytest.raises(CallError) as caught:
        send(engine, service.url)
    assert caught.value.reason == reason


def test_blank_text_is_not_sent_and_lone_surrogates_are_mended(service):
    service.routes["/translate"] = b'{"translatedText": "a\\ud83d"}'
    _, results = send("libretranslate", service.url, [" ", "x\ud83d"])
    assert [result.text for result in results] == ["", "a\ufffd"]
    assert [request.body["q"] for request in service.requests if request.body] == ["x\ufffd"]


@every_engine
def test_an_unreachable_service_is_a_matter_of_set_up(service, engine):
    with pytest.raises(SetupError, match="Cannot reach"):
        send(engine, f"http://127.0.0.1:{free_port()}")


@pytest.mark.parametrize("url", ["127.0.0.1:5000", "ftp://127.0.0.1", "http://", "http://[", "http://127.0.0.1:99999"])
def test_a_bad_address_is_explained(url):
    with pytest.raises(SetupError, match="libretranslate:URL is not an http"):
        create_translator(f"libretranslate:{url}")


def test_the_version_tells_endpoints_apart_and_reveals_none(service):
    route = prepare(f"libretranslate:{service.url}")
    with_login = service.url.replace("//", "//me:pass-word-123@") + "/translate/"
    assert prepare(f"libretranslate:{with_login}") == route
    assert service.requests[-1].headers["authorization"] == "Basic bWU6cGFzcy13b3JkLTEyMw=="
    assert prepare(f"libretranslate:{service.url}/other") != route
    assert "127.0.0.1" not in route.version + create_translator(f"libretranslate:{service.url}").label


@pytest.mark.parametrize(("engine", "url"), [("deepl", "DEEPL_SERVER_URL"), ("google", "GOOGLE_TRANSLATE_URL")])
def test_key_and_address_come_from_the_environment(service, monkeypatch, engine, url):
    key = VARIABLES[engine]
    monkeypatch.delenv(key)
    with pytest.raises(SetupError, match=f"{key} is not set"):
        create_translator(engine)
    monkeypatch.setenv(url, service.url)
    monkeypatch.setenv(key, "“quoted-key”")
    with pytest.raises(SetupError, match=f"{key} holds a character"):
        create_translator(engine)
    monkeypatch.setenv(key, "another-test-key\n")
    translate(engine, ["hola"])
    assert any(value.endswith("another-test-key") for value in service.requests[-1].headers.values())


@every_engine
def test_another_server_gets_no_key_and_its_refusal_names_the_setting(service, engine):
    service.routes[PATHS[engine]] = (401, error_body(engine, "Who are you?"))
    spec = f"{engine}:{service.url}" if engine == "libretranslate" else engine
    with pytest.raises(SetupError, match="Set translator_api_key_env"):
        translate(spec, ["hola"], base_url=service.url)
    assert service.requests[-1].body
    assert KEY not in str(service.requests)
    with pytest.raises(SetupError, match="translator_api_key_env names ABSENT_KEY, which is not set"):
        prepare(spec, base_url=service.url, api_key_env="ABSENT_KEY")


def test_a_query_that_routes_is_part_of_the_version_and_a_key_is_not(service):
    queries = ["", "?api_key=first-0123456789", "?routing_key=safe", "?routing_key=weak"]
    plain, keyed, safe, weak = (prepare(f"libretranslate:{service.url}{query}") for query in queries)
    assert plain == keyed
    assert len({plain, safe, weak}) == 3
    assert not plain.pinned


@pytest.mark.parametrize(("key", "host"), [(KEY, "/paid"), (KEY + ":fx", "/free")])
def test_a_free_deepl_key_uses_the_free_host(service, monkeypatch, key, host):
    monkeypatch.setattr(web, "_DEEPL_FREE_URL", service.url + "/free")
    monkeypatch.setattr(web, "_DEEPL", replace(web._DEEPL, url=service.url + "/paid"))
    monkeypatch.setenv("DEEPL_AUTH_KEY", key)
    prepare("deepl")
    assert service.requests[0].target.startswith(host)


@pytest.mark.parametrize(
    ("text", "translation", "cut"),
    [
        ("palabra " * 400, "word " * 256, True),
        ("palabra " * 1100, "word", True),
        ("ก" * 4000, "word", True),
        ("palabra " * 100, "word " * 100, False),
        ("una frase corta. " * 300, "a short sentence. " * 300, False),
    ],
    ids=["output", "input", "unspaced", "long-enough", "many-sentences"],
)
def test_libretranslate_flags_a_sentence_near_the_limits(service, text, translation, cut):
    service.routes["/translate"] = {"translatedText": translation}
    assert send("libretranslate", service.url, [text])[1][0].cut is cut
