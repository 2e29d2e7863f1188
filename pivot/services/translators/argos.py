"""Argos Translate, on either argostranslate or the lighter argos-translate-lt."""

import asyncio
import copy
import time
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.languages.tags import language_name, language_of
from pivot.services.http import describe
from pivot.services.hub import fingerprint
from pivot.services.translators.argos_packages import (
    WITHOUT_STANZA,
    FetchError,
    available_packages,
    fetch,
    install_package,
    installed_packages,
    library_version,
    load_library,
    staged,
)
from pivot.services.translators.base import Pair, Route, Translated, TranslatorOptions
from pivot.services.translators.codes import find_pair, require_codes, unsupported
from pivot.services.usercode import in_thread

_SENTENCE_TOKENS = 256
"""Argos stops writing a sentence here, with no error."""


class Argos:
    label = "argos"
    in_process = True

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        self._options = options
        self._told: set[str] = set()
        self._steps: dict[Pair, list[Any]] = {}
        self._turn = asyncio.Lock()

    async def prepare(self, source: str, target: str) -> Route:
        async with self._turn:
            library = await in_thread(library_version)
            # Its codes are bare languages and `zt`, so a wrong script is known without the index.
            possible = [language_of(source), language_of(target), "zt"]
            require_codes("Argos", source, target, possible, possible)
            packages = await self._packages(source, target)
            if not packages:
                notice = f"No Argos package for {source} to {target} is installed. A real run will look for one."
                return Route(f"{library}; no package", notice)
            loaded = [await self._load(package) for package in packages]
        self._steps[source, target] = [step for step, _ in loaded]
        notices = [route.notice for _, route in loaded if route.notice]
        if len(packages) > 1:
            notices.append(
                f"Argos translates {source} to {target} by way of {packages[0].to_code}, "
                "because no direct package is installed. Each text is translated twice."
            )
        return Route(
            "; ".join([library, *(route.version for _, route in loaded)]),
            " ".join(notices),
            ", ".join(route.detail for _, route in loaded if route.detail),
            pinned=True,
        )

    async def translate(self, text: str, source: str, target: str) -> Translated:
        async with self._turn:
            translated: Translated = await in_thread(partial(_translate, self._steps[source, target], clean(text)))
            return translated

    async def close(self) -> None:
        self._steps.clear()

    def _tell(self, line: str) -> None:
        if line not in self._told:
            self._told.add(line)
            self._options.notify(line)

    async def _packages(self, source: str, target: str) -> list[Any]:
        """The packages to chain, installed if need be. None in a dry run that would have to install them."""
        installed = await in_thread(partial(installed_packages, self._tell))
        chain = _chain(source, target, installed)
        if chain or not self._options.install:
            return [installed[pair] for pair in chain]
        links = await available_packages(f"{source} to {target}")
        known = {*installed, *links}
        chain = _chain(source, target, known)
        if not chain:
            codes = [code for pair in known for code in pair]
            raise unsupported("Argos", source, target, codes, "Its package index has no such pair.")
        download = self._options.download
        return [installed.get(pair) or await install_package(pair, links[pair], download) for pair in chain]

    async def _load(self, package: Any) -> tuple[Any, Route]:
        """A new translation object, since the library's own go on using the old model after a package is swapped."""
        name = f"{package.from_code}_{package.to_code}"
        try:
            step = load_library().translate.PackageTranslation(None, None, package)
            splitter_files = await ready_splitter(step.sentencizer, package, self._options)
            if self._options.install:
                await in_thread(lambda: step.translate("1."))  # Loading has no lock, and a fault shows before any text.
        except SetupError:
            raise
        except Exception as error:
            raise SetupError(
                f"The Argos package in {package.package_path} does not work ({describe(error)}). "
                "Check the ARGOS_* variables, or remove that folder so that it is installed again."
            ) from error
        # Stanza rewrites its resources.json whenever it starts.
        files = [path for path in package.package_path.rglob("*") if path.is_file() and path.name != "resources.json"]
        content = await in_thread(lambda: fingerprint(files + splitter_files))
        splitter = type(step.sentencizer).__name__.removesuffix("Sentencizer")
        return step, Route(
            f"{name} {package.package_version} {splitter} {content}",
            borrowed_notice(step.sentencizer, package),
            f"{name} computes in {step.translator.compute_type}" if step.translator else "",
        )


class _Watched:
    """Stands before a CTranslate2 model, and notes a sentence that reaches the limit going in or coming out."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.cut = False

    def translate_batch(self, sentences: list[list[str]], **options: Any) -> Any:
        results = self._model.translate_batch(sentences, **options)
        written = [result.hypotheses[0] for result in results]
        self.cut |= any(len(tokens) >= _SENTENCE_TOKENS for tokens in sentences + written)
        return results


def _chain(source: str, target: str, pairs: Collection[Pair]) -> list[Pair]:
    """The direct pair, or two that meet in a third language, or none."""
    if direct := find_pair(source, target, pairs):
        return [direct]
    for middle in sorted({end for _, end in pairs}):
        first = find_pair(source, middle, [pair for pair in pairs if pair[1] == middle])
        second = find_pair(middle, target, [pair for pair in pairs if pair[0] == middle])
        if first and second:
            return [first, second]
    return []


def _translate(steps: list[Any], text: str) -> Translated:
    started, cut = time.perf_counter(), False
    for step in map(copy.copy, steps):
        step.translator = _Watched(step.translator)
        try:
            text = step.translate(text)
        except Exception as error:
            raise CallError("exception", f"Argos raised {describe(error)}") from error
        cut |= step.translator.cut
    return Translated(text, cut=cut, seconds=time.perf_counter() - started)


_PROBE = "One. Two."


async def ready_splitter(sentencizer: Any, package: Any, options: TranslatorOptions) -> list[Path]:
    """Fetch what the splitter lacks, and try it. Returns its files that lie outside the package."""
    name, sbd = f"{package.from_code}_{package.to_code}", load_library().sbd
    if isinstance(sentencizer, sbd.StanzaSentencizer):
        if options.install:
            await _ready_stanza(sentencizer, name)
        return []
    file = sbd.minisbd_models.MODELS.get(sentencizer.lang)
    if file is None:
        return []
    path = Path(sbd.minisbd_models.cache_dir) / file
    if options.install and not path.is_file():
        try:
            content = await fetch(sbd.minisbd_models.REPO_URL + file, f"Sentence splitter {file}", options.download)
            await in_thread(partial(staged, path.parent, partial(_write_if_sound, file, content)))
        except (FetchError, OSError) as error:
            raise SetupError(
                f"Cannot fetch the sentence splitter that the Argos package {name} needs ({error}). "
                f"Check the network. To work offline, put that file at {path}."
            ) from error
    if options.install:
        try:
            await in_thread(partial(sentencizer.split_sentences, _PROBE))
        except Exception as error:
            raise SetupError(
                f"The sentence splitter of the Argos package {name} is damaged ({describe(error)}). "
                f"Remove {path}, and it is downloaded again."
            ) from error
    return [path] if path.is_file() else []


def borrowed_notice(sentencizer: Any, package: Any) -> str:
    """Says so when the splitter was made for another language."""
    sbd, code = load_library().sbd, getattr(sentencizer, "lang", None)
    own = {"zt": "zh", "pb": "pt"}.get(package.from_code, package.from_code)
    if code not in sbd.minisbd_models.MODELS or str(code).partition("-")[0] == own:
        return ""
    return f"Argos has no sentence splitter for {package.from_code}, and uses its {language_name(str(code))} one."


async def _ready_stanza(sentencizer: Any, name: str) -> None:
    stanza = load_library().sbd.stanza.resources.common
    try:
        # Stanza fetches this list with no timeout, so it is tried here first.
        await fetch(f"{stanza.DEFAULT_RESOURCES_URL}/resources_{stanza.DEFAULT_RESOURCES_VERSION}.json")
        await in_thread(partial(sentencizer.split_sentences, _PROBE))
    except Exception as error:
        raise SetupError(
            f"Stanza cannot be the sentence splitter of the Argos package {name} ({describe(error)}). It needs "
            f"the network at every start, and a model for the language. {WITHOUT_STANZA}"
        ) from error


def _write_if_sound(name: str, content: bytes, folder: Path) -> Path:
    """A proxy's error page or a broken download must not be kept as the splitter."""
    (folder / name).write_bytes(content)
    try:
        load_library().sbd.SBDetect(str(folder / name)).sentences(_PROBE)
    except Exception as error:
        raise FetchError(f"what arrived as {name} is not a splitter") from error
    return folder / name
