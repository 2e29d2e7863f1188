"""The real Argos code, whichever build is installed, on dictionary packages. Every download is from loopback."""

import asyncio
import json
import logging
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pivot.errors import SetupError, UnsupportedLocaleError
from pivot.services.registry import create_translator
from pivot.services.translators.argos import load_library
from tests.support.argos_package import argos_environment, build_package, install_package, splitter_model
from tests.support.needs import ROOT, need_module
from tests.support.translation import Service, prepare, translate

pytestmark = pytest.mark.real
SPANISH = {"hola": "hello", "mundo": "world", "escribe": "write"}


@pytest.fixture(autouse=True)
def web(tmp_path, monkeypatch):
    """The package index and the splitters' downloads, all empty at first."""
    need_module("argostranslate")
    with Service() as service:
        for name, value in (argos_environment(tmp_path) | {"ARGOS_PACKAGE_INDEX": service.url}).items():
            monkeypatch.setenv(name, value)
        sbd = load_library().sbd
        monkeypatch.setattr(sbd.minisbd_models, "REPO_URL", service.url + "/")
        monkeypatch.setattr(sbd.minisbd_models, "cache_dir", str(tmp_path / "splitters"))
        if sbd.stanza:
            monkeypatch.setattr(sbd.stanza.resources.common, "DEFAULT_RESOURCES_URL", service.url)
        yield service


@pytest.fixture
def publish(web, tmp_path):
    """Lists a package in the index, behind a link that is not HTTP and one that is dead."""

    def add(dictionary, source="es", target="en", version="1.0"):
        name = f"translate-{source}_{target}-{version}"
        build_package(tmp_path / "built" / name, dictionary, version, source, target)
        archive = shutil.make_archive(tmp_path / name, "zip", tmp_path / "built", name)
        web.routes[f"/{name}"] = Path(archive).read_bytes()
        entry = {"from_code": source, "to_code": target, "package_version": version}
        links = ["ipfs://none", f"{web.url}/dead", f"{web.url}/{name}"]
        web.routes.setdefault("/index.json", []).append(entry | {"links": links})
        return f"/{name}"

    return add


def first(text, source="es", target="en", **options):
    route, [result] = translate("argos", [text], source, target, **options)
    return route, result.text


def test_it_translates_as_the_library_does_and_keeps_texts_to_itself(tmp_path, web, caplog):
    install_package(tmp_path, SPANISH, "1.9")
    texts = [f"hola mundo . escribe VQ{number}\nhola" for number in range(40)]
    with caplog.at_level(logging.DEBUG):
        route, results = translate("argos", texts, "es-MX")
    assert [result.text for result in results] == [f"hello world . write VQ{number}\nhello" for number in range(40)]
    assert not any(result.cut for result in results)
    assert re.fullmatch(r"argos\S+ 1\.\d+\.\d+ ctranslate2 .*; es_en 1\.9 MiniSBD [0-9a-f]{12}", route.version)
    assert route.notice == ""
    assert "mundo" not in caplog.text
    assert web.requests == []


def test_silent_truncation_is_flagged(tmp_path):
    install_package(tmp_path, SPANISH)
    texts = ["hola " * 300 + "VQ7431", "hola " * 200 + "VQ7431", "hola mundo . " * 100 + "VQ7431"]
    _, results = translate("argos", texts)
    assert [(result.cut, "VQ7431" in result.text) for result in results] == [
        (True, False),
        (False, True),
        (False, True),
    ]


def test_a_swapped_package_is_seen_and_used_in_the_same_process(tmp_path):
    async def drive():
        translator, seen = create_translator("argos"), []
        for dictionary in (SPANISH, SPANISH | {"hola": "hi"}, SPANISH):
            install_package(tmp_path, dictionary, "1.0")
            route = await translator.prepare("es", "en")
            seen.append((route.version, (await translator.translate("hola", "es", "en")).text))
        return zip(*seen, strict=True)

    versions, texts = asyncio.run(drive())
    assert texts == ("hello", "hi", "hello")
    assert versions[0] == versions[2] != versions[1]


def test_a_missing_package_is_installed_once_with_progress(publish, web):
    path = publish(SPANISH, version="1.10")
    publish({"hola": "old"}, version="1.9")
    progress = []
    route, text = first("hola", download=lambda *step: progress.append(step))
    assert text == "hello"
    assert progress[-1] == ("Argos package es_en", len(web.routes[path]), len(web.routes[path]))
    web.routes.clear()
    assert first("hola") == (route, text)


def test_a_dry_run_fetches_nothing(publish, web, tmp_path):
    publish(SPANISH)
    assert "A real run will look for one" in prepare("argos", install=False).notice
    assert web.requests == []
    install_package(tmp_path, SPANISH)
    assert prepare("argos", install=False).version == prepare("argos").version


@pytest.mark.parametrize(("locale", "code"), [("zh-TW", "zt"), ("pt-BR", "pb"), ("fil", "tl"), ("no", "nb")])
def test_its_own_codes_are_used(publish, locale, code):
    for source in (code, "zh", "pt"):
        publish({"x": source}, source)
    assert first("x", locale)[1] == code


def test_offline_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("ARGOS_PACKAGE_INDEX", argos_environment(tmp_path)["ARGOS_PACKAGE_INDEX"])
    with pytest.raises(SetupError, match=r"No Argos package for th to en .* cannot be read .*ConnectError.*offline"):
        prepare("argos", "th")


@pytest.mark.parametrize("index", [b"<html>", {"a": 1}, [1], (500, b"")])
def test_a_broken_index_is_explained(web, index):
    web.routes["/index.json"] = index
    with pytest.raises(SetupError, match=r"index at .* cannot be read"):
        prepare("argos")


@pytest.mark.parametrize("fault", ["not a zip", "broken off", "another pair"])
def test_a_broken_download_leaves_nothing_behind(publish, web, tmp_path, fault):
    path, other = publish(SPANISH), publish(SPANISH, "de")
    web.routes[path] = {
        "not a zip": b"<html>",
        "broken off": (200, web.routes[path][:100], {"Content-Length": "9999"}),
        "another pair": web.routes[other],
    }[fault]
    with pytest.raises(SetupError, match="Cannot install the Argos package es_en"):
        prepare("argos")
    assert list(tmp_path.glob("packages/*")) == []


def test_a_missing_language_or_script_is_refused(publish, web):
    publish({"x": "y"}, "hi")
    with pytest.raises(UnsupportedLocaleError, match=r"Devanagari.*--translate-as hi-Latn=hi"):
        prepare("argos", "hi-Latn")
    assert web.requests == []
    with pytest.raises(UnsupportedLocaleError, match="cannot translate sw to en"):
        prepare("argos", "sw")


def test_a_detour_is_announced_and_a_direct_package_wins(tmp_path, publish):
    install_package(tmp_path, SPANISH)
    publish({"món": "mundo"}, "ca", "es")
    route, text = first("món", "ca")
    assert text == "world"
    assert "ca to en by way of es" in route.notice
    assert "; ca_es 1.0 " in route.version and "; es_en 1.0 " in route.version
    install_package(tmp_path, {"món": "earth"}, source="ca")
    route, text = first("món", "ca")
    assert (route.notice, text) == ("", "earth")


def test_stray_and_older_folders_are_named_and_passed_over(tmp_path):
    install_package(tmp_path, SPANISH, "1.10")
    build_package(tmp_path / "packages" / "old", {"hola": "old"}, "1.9")
    (tmp_path / "packages" / "stray").mkdir()
    told = []
    assert first("hola", notify=told.append)[1] == "hello"
    assert "stray, which is not an Argos package" in told[0]
    assert "old: " in told[1]


def test_a_damaged_model_is_explained(tmp_path):
    install_package(tmp_path, SPANISH)
    (tmp_path / "packages" / "es_en" / "model" / "model.bin").write_bytes(b"")
    with pytest.raises(SetupError, match=r"es_en does not work .*remove that folder"):
        prepare("argos")


def test_a_missing_splitter_is_fetched_or_explained(tmp_path, web):
    install_package(tmp_path, {"habari": "hello"}, source="sw")
    shutil.rmtree(tmp_path / "packages" / "sw_en" / "minisbd")
    with pytest.raises(SetupError, match=r"sentence splitter .* put it at .*en\.onnx"):
        prepare("argos", "sw")
    web.routes["/en.onnx"] = splitter_model()
    route, text = first("habari", "sw")
    assert text == "hello"
    assert route.notice == "Argos has no sentence splitter for sw, and uses its English one."


@pytest.mark.parametrize(("locale", "file", "notice"), [("th", "th", ""), ("bn", "hi", "uses its Hindi one")])
def test_a_package_made_for_stanza_works_with_one_checked_download(tmp_path, web, locale, file, notice):
    install_package(tmp_path, {"x": "y"}, source=locale)
    folder = tmp_path / "packages" / f"{locale}_en"
    (folder / "minisbd").rename(folder / "stanza")
    web.routes[f"/{file}.onnx"] = b"<html>Sign in to the proxy</html>"
    with pytest.raises(SetupError, match="no working sentence splitter"):
        prepare("argos", locale)
    assert list(tmp_path.glob("splitters/*")) == []
    web.routes[f"/{file}.onnx"] = splitter_model()
    route, text = first("x", locale)
    assert (text, notice in route.notice, "MiniSBD" in route.version) == ("y", True, True)
    (tmp_path / "splitters" / f"{file}.onnx").write_bytes(b"damaged")
    with pytest.raises(SetupError, match=rf"splitter .*Remove .*{file}\.onnx, which is damaged"):
        prepare("argos", locale)


def in_new_process(variables):
    """Argos reads its settings once, so each choice needs a process. Returns what was printed and what was raised."""
    code = "from tests.support.translation import prepare; print(prepare('argos').description)"
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | variables, cwd=ROOT, capture_output=True)
    return done.stdout.decode(), done.stderr.decode()


def test_the_packages_own_number_type_is_used_unless_the_user_chose_one(tmp_path):
    variables = install_package(tmp_path, SPANISH)
    assert prepare("argos").description.endswith("(es_en computes in float32)")
    assert "(es_en computes in int8" in in_new_process(variables | {"ARGOS_COMPUTE_TYPE": "int8"})[0]


def test_stanza_is_used_only_on_request_and_its_failure_names_the_way_out(tmp_path):
    _, error = in_new_process(install_package(tmp_path, SPANISH) | {"ARGOS_CHUNK_TYPE": "STANZA"})
    assert re.search(r"SetupError: Stanza cannot be the sentence splitter .*Unset ARGOS_CHUNK_TYPE", error)


def test_settings_that_would_redirect_print_or_break_it_are_overruled(tmp_path):
    variables = install_package(tmp_path, SPANISH)
    (tmp_path / "config" / "argos-translate").mkdir(parents=True, exist_ok=True)
    (tmp_path / "config" / "argos-translate" / "settings.json").write_text(json.dumps({"ARGOS_DEBUG": "1"}), "utf-8")
    variables |= {"ARGOS_MODEL_PROVIDER": "ELSEWHERE", "ARGOS_CHUNK_TYPE": "NONE", "ORT_DISABLE_TELEMETRY": ""}
    code = (
        "import logging, os; logging.basicConfig(level=logging.INFO);"
        "from tests.support.translation import translate;"
        "print(translate('argos', ['hola mundo'])[1][0].text, os.environ['ORT_DISABLE_TELEMETRY'],"
        " os.environ['ARGOS_CHUNK_TYPE'])"
    )
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | variables, cwd=ROOT, capture_output=True)
    assert done.stdout.strip() == b"hello world 1 NONE", done.stderr
    assert b"mundo" not in done.stderr


def test_a_missing_library_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "argostranslate.translate", None)
    load_library.cache_clear()
    with pytest.raises(SetupError, match=r'pip install "\.\[argos-lt\]".*pip install "\.\[argos\]"'):
        prepare("argos")
