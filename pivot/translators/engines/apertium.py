"""Apertium, the rule-based translator, run as a program."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from pathlib import Path

from pivot.credentials import clean
from pivot.errors import CallError, SetupError
from pivot.translators.base import Route, Translated, TranslatorOptions
from pivot.translators.batching import Batcher, Pair
from pivot.translators.codes import find_pair, unsupported
from pivot.translators.fingerprint import fingerprint
from pivot.usercode import in_thread

USAGE = "apertium"
_TIMEOUT_SECONDS = 60.0
_BATCH = 256
_INSTALL = "On Debian or Ubuntu, `apt install apertium apertium-eng-spa` installs it with Spanish."
# The pipeline takes NUL for the end of a text and U+FFFF for the end of all input.
_TERMINATORS = re.compile("[\0\uffff]")


class Apertium:
    label = "apertium"
    in_process = True

    def __init__(self) -> None:
        self._modes: dict[Pair, Pair] = {}
        self._batcher = Batcher(_translate_all, _BATCH)

    async def prepare(self, source: str, target: str) -> Route:
        program = shutil.which("apertium")
        if program is None:
            raise SetupError(f"The program apertium is not on PATH. {_INSTALL}")
        try:
            modes = (await _run(["apertium", "-l"])).decode("utf-8", "replace").split()
            release = (await _run(["apertium", "-V"])).decode("utf-8", "replace").strip()
            pairs = [(mode.partition("-")[0], mode.partition("-")[2]) for mode in modes if mode.count("-") == 1]
            pair = find_pair(source, target, pairs)
            if pair is None:
                hint = f"Its installed modes are: {', '.join(map('-'.join, pairs)) or 'none'}."
                raise unsupported("Apertium", source, target, [code for pair in pairs for code in pair], hint)
            await _translate_all(["1"], pair)
        except CallError as error:
            raise SetupError(f"Apertium does not work: {error.detail}. {_INSTALL}") from error
        self._modes[source, target] = pair
        mode = "-".join(pair)
        return Route(f"{release} {mode} {await in_thread(lambda: _data_hash(Path(program), mode))}")

    async def translate(self, text: str, source: str, target: str) -> Translated:
        return await self._batcher.translate(text, self._modes[source, target])

    async def close(self) -> None:
        await self._batcher.close()


def create(_argument: str, _options: TranslatorOptions) -> Apertium:
    return Apertium()


async def _translate_all(texts: list[str], pair: Pair) -> list[Translated]:
    """One pipeline for all texts, as starting it costs far more than translating.

    Words move across newlines, so texts are parted by NUL. That needs the raw format, in which reserved characters
    hang the pipeline: Apertium's own filters escape and restore each text.
    """
    escaped = [await _run(["apertium-destxt"], _TERMINATORS.sub("", clean(text)).encode("utf-8")) for text in texts]
    output = await _run(["apertium", "-z", "-f", "none", "-u", "-".join(pair)], b"\0".join([*escaped, b""]))
    pieces = output.split(b"\0")
    if len(pieces) <= len(texts) or not all(pieces[: len(texts)]) or any(pieces[len(texts) :]):
        raise CallError("malformed", "apertium did not return one translation for each text")
    restored = [await _run(["apertium-retxt"], piece) for piece in pieces[: len(texts)]]
    return [Translated(text.decode("utf-8", "replace")) for text in restored]


async def _run(command: list[str], data: bytes = b"") -> bytes:
    """Run in a process group of its own, since the stages of a pipeline outlive a killed parent."""
    pipe = asyncio.subprocess.PIPE
    # The programs read and write in the encoding of the locale, and LC_ALL overrides their own choice.
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except OSError as error:
        raise SetupError(f"Cannot start {command[0]} ({error.strerror}). {_INSTALL}") from error
    try:
        output, complaints = await asyncio.wait_for(process.communicate(data), _TIMEOUT_SECONDS)
    except (TimeoutError, asyncio.CancelledError) as error:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
        if isinstance(error, TimeoutError):
            raise CallError("timeout", f"{command[0]} did not finish in {_TIMEOUT_SECONDS:g} seconds") from None
        raise
    if process.returncode:
        said = clean((complaints or output).decode("utf-8", "replace").strip()[-300:])
        raise CallError("exception", f"{command[0]} ended with status {process.returncode}: {said}")
    return output


def _data_hash(program: Path, mode: str) -> str:
    """A hash of the dictionaries and rules that the mode names."""
    folder = os.environ.get("APERTIUM_DATADIR") or program.resolve().parents[1] / "share" / "apertium"
    mode_file = Path(folder) / "modes" / f"{mode}.mode"
    if not mode_file.is_file():
        raise SetupError(f"Cannot find {mode_file}. Set APERTIUM_DATADIR to the folder that holds Apertium's modes.")
    words = re.findall(r"'([^']+)'|\"([^\"]+)\"|(\S+)", mode_file.read_text("utf-8", "replace"))
    return fingerprint({path for word in words if (path := Path("".join(word))).is_absolute() and path.is_file()})
