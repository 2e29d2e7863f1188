import subprocess
import sys

import pytest

from pivot.errors import CallError, SetupError
from pivot.services.registry import create_translator
from tests.support.translation import prepare, translate


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (
            "argo",
            "'argo' is not a translator. The choices are apertium, .*libretranslate:URL.*reference.*Any model",
        ),
        ("", "'' is not a translator"),
        ("http://me:hunter2hunter2@127.0.0.1:1", "'http://127.0.0.1:1' is not a translator"),
        ("libretranslate", "needs more than its name. Write libretranslate:URL"),
        ("seq2seq:", "Write seq2seq:HUB_ID_OR_FOLDER"),
        ("argos:es", "takes nothing after its name. Write argos"),
    ],
)
def test_a_bad_spec_is_explained(spec, message):
    with pytest.raises(SetupError, match=message):
        create_translator(spec)


def test_heavy_libraries_wait_until_a_translator_is_prepared():
    code = (
        "import sys; from pivot.services.registry import create_translator as create;"
        "create('argos'); create('seq2seq:a/b');"
        "print(sorted({'torch', 'transformers', 'argostranslate', 'ctranslate2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.fixture
def function(tmp_path, monkeypatch):
    """Writes a module, and gives the spec of its function `f`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def write(source):
        name = f"{tmp_path.name}_{len(list(tmp_path.glob('*.py')))}"
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
        return f"python:{name}:f"

    return write


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(words): return words.upper()", "HOLA"),
        ("async def f(text, target, source): return f'{source}>{target} {text}'", "hi-Latn>en hola"),
        ("def f(text): return text + '\\ud83d'", "hola\ufffd"),
    ],
)
def test_a_python_function_translates(function, source, expected):
    _, [result] = translate(function(source), ["hola"], "hi-Latn")
    assert (result.text, result.cut) == (expected, False)


@pytest.mark.parametrize(("body", "reason"), [("return None", "malformed"), ("raise ValueError(text)", "exception")])
def test_a_failing_function_gives_no_translation(function, body, reason):
    with pytest.raises(CallError) as caught:
        translate(function(f"def f(text): {body}"), ["hola"])
    assert caught.value.reason == reason


def test_the_version_of_a_function_follows_its_source(function):
    first, same, other = (prepare(function(f"def f(text): return '{word}'")).version for word in "aab")
    assert first == same != other
