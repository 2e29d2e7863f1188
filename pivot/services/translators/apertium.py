"""Apertium, the rule-based translator, run as a program."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from itertools import groupby
from pathlib import Path

from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.services.hub import fingerprint
from pivot.services.translators.base import Batcher, Pair, Route, Translated, Translator, TranslatorOptions
from pivot.services.translators.codes import find_pair, unsupported
from pivot.services.usercode import in_thread

_TIMEOUT_SECONDS = 60.0
_BATCH = 128
_INSTALL = "On Debian or Ubuntu, `apt install apertium apertium-eng-spa` installs it with Spanish."
# The pipeline takes NUL for the end of a text and U+FFFF for the end of all input.
_TERMINATORS = re.compile("[\0\uffff]")
_STAGE = re.compile(r"""(?:'[^']*'|"[^"]*"|[^|'"])+""")
_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|(\S+)""")


class Apertium(Translator):
    """Gives what `apertium -u MODE` gives for each text alone, but loads the dictionaries once for many texts."""

    label = "apertium"
    in_process = True

    def __init__(self, _argument: str, _options: TranslatorOptions) -> None:
        self._scripts: dict[Pair, str] = {}
        self._batcher = Batcher(self._translate_all, _BATCH)

    async def prepare(self, source: str, target: str) -> Route:
        modes = _modes()
        pair = find_pair(source, target, modes)
        if pair is None:
            hint = f"Its installed modes are: {', '.join(path.stem for path in modes.values()) or 'none'}."
            raise unsupported("Apertium", source, target, [code for pair in modes for code in pair], hint)
        try:
            release = _text(await _run("apertium", "-V")).strip()
            script = self._scripts[source, target] = _text(await _run("apertium-wblank-mode", "-z", str(modes[pair])))
            await self._translate_all(["1"], (source, target))
        except CallError as error:
            raise SetupError(f"Apertium's mode {modes[pair]} does not work: {error.detail}. {_INSTALL}") from error
        paths = {Path("".join(word)) for word in _WORD.findall(script)}
        files = [modes[pair], *(path for path in paths if path.is_absolute() and path.is_file())]
        return Route(f"{release} {modes[pair].stem} {await in_thread(lambda: fingerprint(files))}", pinned=True)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        return await self._batcher.translate(text, (source, target))

    async def _translate_all(self, texts: list[str], pair: Pair) -> list[Translated]:
        # Unescaped reserved characters hang the pipeline, so Apertium's own filters escape and restore each text.
        pieces = [await _run("apertium-destxt", data=_TERMINATORS.sub("", clean(text)).encode()) for text in texts]
        # The tagger's choices depend on the texts that it has seen before, so each text gets a fresh one.
        for alone, stages in groupby(_STAGE.findall(self._scripts[pair]), lambda stage: "apertium-tagger" in stage):
            script = "|".join(stages)
            batches = [[piece] for piece in pieces] if alone else [pieces]
            pieces = [piece for batch in batches for piece in await _pipe(script, batch)]
        return [Translated(_text(await _run("apertium-retxt", data=piece))) for piece in pieces]


def _modes() -> dict[Pair, Path]:
    program = shutil.which("apertium")
    if program is None:
        raise SetupError(f"The program apertium is not on PATH. {_INSTALL}")
    folder = Path(os.environ.get("APERTIUM_DATADIR") or Path(program).resolve().parents[1] / "share" / "apertium")
    names = {path: path.stem.split("-") for path in sorted(folder.glob("modes/*.mode"))}
    return {(codes[0], codes[1]): path for path, codes in names.items() if len(codes) == 2}


async def _pipe(script: str, pieces: list[bytes]) -> list[bytes]:
    """Texts are parted by NUL, as words move across newlines. `-n` leaves unknown words unmarked."""
    output = await _run("bash", "-o", "pipefail", "-c", script, "apertium", "-n", data=b"\0".join([*pieces, b""]))
    results = output.rstrip(b"\0").split(b"\0")
    if len(results) != len(pieces) or not all(results):
        raise CallError("malformed", "Apertium did not return one translation for each text")
    return results


async def _run(*command: str, data: bytes = b"") -> bytes:
    """Run in a process group of its own, since the stages of a pipeline outlive a killed parent."""
    pipe = asyncio.subprocess.PIPE
    environment = os.environ | {"LC_ALL": "C.UTF-8"}  # Some stages read and write in the locale's encoding.
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except OSError as error:
        raise SetupError(f"Cannot start {command[0]} ({error.strerror}), which Apertium needs. {_INSTALL}") from error
    try:
        output, complaints = await asyncio.wait_for(process.communicate(data), _TIMEOUT_SECONDS)
    except (TimeoutError, asyncio.CancelledError) as error:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
        if isinstance(error, TimeoutError):
            raise CallError("timeout", f"Apertium did not finish in {_TIMEOUT_SECONDS:g} seconds") from None
        raise
    if process.returncode:
        raise CallError("exception", clean(f"exit status {process.returncode}: {_text(complaints).strip()[-300:]}"))
    return output


def _text(output: bytes) -> str:
    return output.decode("utf-8", "replace")
