import os
import select
import shlex
import subprocess

import pytest

from pivot.errors import CallError, SetupError, UnsupportedLocaleError
from pivot.services.translators import apertium
from tests.support.needs import need_program
from tests.support.translation import prepare, translate

pytestmark = pytest.mark.real


@pytest.fixture(autouse=True)
def _installed():
    need_program("apertium")


@pytest.fixture
def mode(tmp_path, monkeypatch):
    """Installs a Spanish to English mode whose one stage is a shell script."""
    monkeypatch.setenv("APERTIUM_DATADIR", str(tmp_path))
    (tmp_path / "modes").mkdir()
    (tmp_path / "modes" / "spa-eng.mode").write_text(f"{tmp_path / 'stage'}\n", encoding="utf-8")

    def write(script):
        (tmp_path / "stage").write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (tmp_path / "stage").chmod(0o755)

    return write


def alone(mode, text):
    return subprocess.check_output(["apertium", "-u", mode], input=text.encode(), timeout=120).decode()


def test_awkward_texts_come_out_as_they_do_one_by_one():
    texts = [
        "el gato",
        "negro come\npan",
        "a [ ] ^ $ / \\ @ < > { } casa",
        "",
        "-l $(id) `id` 'ñ' ไทย 😀",
        " dos\n\nperros ",
    ]
    _, results = translate("apertium", texts, "es-MX")
    assert results[0].text == "The cat"
    assert [result.text for result in results] == [alone("spa-eng", text) for text in texts]


def test_a_text_is_not_swayed_by_those_before_it():
    texts = [
        "Sent the pans back, so how long till I get my money?",
        "if i pay for expres delivary how many hours untill it arives",
    ]
    _, results = translate("apertium", texts, "en", "es")
    assert results[1].text == alone("eng-spa", texts[1])


def test_terminators_in_a_text_do_not_shift_the_others(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    _, results = translate("apertium", ["el\0 gato\uffff", "el año", "el perro"])
    assert [result.text for result in results] == ["The cat", "The year", "The dog"]


def test_a_language_without_a_mode_is_refused():
    with pytest.raises(UnsupportedLocaleError, match=r"cannot translate th to en.*spa-eng"):
        prepare("apertium", "th")


def test_a_missing_program_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"not on PATH.*apt install"):
        prepare("apertium")


def test_a_broken_mode_is_explained(mode):
    mode("echo no dictionary >&2; exit 3")
    with pytest.raises(SetupError, match=r"does not work.*no dictionary"):
        prepare("apertium")


def test_the_version_follows_the_data(mode):
    mode("cat")
    before = prepare("apertium").version
    mode("cat -")
    assert before.startswith("Apertium ")
    assert prepare("apertium").version != before


def test_a_lost_text_is_an_error(mode):
    mode("sed -z /gato/d")
    with pytest.raises(CallError, match="malformed"):
        translate("apertium", ["gato", "perro"])


def test_a_hanging_pipeline_is_ended_with_its_children(mode, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    mode(f"(echo started; exec sleep 600) > {shlex.quote(str(tmp_path / 'held'))} &\nwait")
    monkeypatch.setattr(apertium, "_TIMEOUT_SECONDS", 3)
    with pytest.raises(SetupError, match="did not finish in 3 seconds"):
        prepare("apertium")
    assert os.read(held, 100) == b"started\n"
    assert select.select([held], [], [], 60)[0]
    assert os.read(held, 100) == b""  # The pipe ends only when its writer has died.
    os.close(held)
