"""Apertium, the rule-based translator, run as a program."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from pathlib import Path

from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.services.hub import fingerprint
from pivot.services.translators.base import Pair, Route, Translated, Translator, TranslatorOptions
from pivot.services.translators.codes import find_pair, unsupported
from pivot.services.usercode import in_thread

_TIMEOUT_SECONDS = 60.0
_INSTALL = "On Debian or Ubuntu, `apt install apertium apertium-eng-spa` installs it with Spanish."
# The program takes NUL for the end of a text and U+FFFF for the end of all input.
_TERMINATORS = re.compile("[\0\uffff]")
_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|(\S+)""")


class Apertium(Translator):
    """Runs `apertium -u MODE` for each text, since its tagger's choices depend on the texts that it has seen."""

    label = "apertium"
    in_process = True

    def __init__(self, _argument: str, _options: TranslatorOptions) -> None:
        self._modes: dict[Pair, Path] = {}
        self._cores = asyncio.Semaphore(os.cpu_count() or 1)

    async def prepare(self, source: str, target: str) -> Route:
        modes = _modes()
        pair = find_pair(source, target, modes)
        if pair is None:
            hint = f"Its installed modes are: {', '.join(path.stem for path in modes.values()) or 'none'}."
            raise unsupported("Apertium", source, target, [code for pair in modes for code in pair], hint)
        mode = self._modes[source, target] = modes[pair]
        try:
            release, script = await _run("apertium", "-V"), await _run("apertium-wblank-mode", "-z", str(mode))
            await self.translate("1", source, target)
        except CallError as error:
            raise SetupError(f"Apertium's mode {mode} does not work: {error.detail}. {_INSTALL}") from error
        paths = {Path("".join(word)) for word in _WORD.findall(script)}
        files = [mode, *(path for path in paths if path.is_absolute() and path.is_file())]
        return Route(f"{release.strip()} {mode.stem} {await in_thread(lambda: fingerprint(files))}", pinned=True)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        mode, text = self._modes[source, target], _TERMINATORS.sub("", clean(text))
        async with self._cores:
            return Translated(await _run("apertium", "-d", str(mode.parents[1]), "-u", mode.stem, text=text))


def _modes() -> dict[Pair, Path]:
    program = shutil.which("apertium")
    if program is None:
        raise SetupError(f"The program apertium is not on PATH. {_INSTALL}")
    folder = Path(os.environ.get("APERTIUM_DATADIR") or Path(program).resolve().parents[1] / "share" / "apertium")
    names = {path: path.stem.split("-") for path in sorted(folder.glob("modes/*.mode"))}
    return {(codes[0], codes[1]): path for path, codes in names.items() if len(codes) == 2}


async def _run(*command: str, text: str = "") -> str:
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
        output, complaints = await asyncio.wait_for(process.communicate(text.encode()), _TIMEOUT_SECONDS)
    except (TimeoutError, asyncio.CancelledError) as error:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
        if isinstance(error, TimeoutError):
            raise CallError("timeout", f"Apertium did not finish in {_TIMEOUT_SECONDS:g} seconds") from None
        raise
    if process.returncode:
        cause = complaints.decode(errors="replace").strip()[-300:]
        raise CallError("exception", clean(f"exit status {process.returncode}: {cause}"))
    return output.decode(errors="replace")
