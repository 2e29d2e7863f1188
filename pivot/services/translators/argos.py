"""Argos Translate, on either argostranslate or the lighter argos-translate-lt.

Packages are listed and downloaded here. The library's own code for that has no time limit and checks nothing.
"""

import asyncio
import copy
import json
import logging
import os
import re
import tempfile
import time
import zipfile
from collections.abc import Callable, Collection
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from pivot.core.limits import FILE_BYTES
from pivot.core.secrets import clean, public_url
from pivot.errors import CallError, Notify, SetupError
from pivot.languages.tags import language_name, language_of
from pivot.services.http import describe
from pivot.services.hub import fingerprint
from pivot.services.translators.base import Pair, Route, Translated, Translator, TranslatorOptions
from pivot.services.translators.codes import find_pair, require_codes, unsupported
from pivot.services.usercode import in_thread

_SENTENCE_TOKENS = 256  # Argos stops writing a sentence here, with no error.
_PACKAGE_BYTES = 2_000_000_000
_SILENCE_SECONDS = 15
_PROBE = "One. Two."
_WITHOUT_STANZA = "Unset ARGOS_CHUNK_TYPE to use MiniSBD, which is downloaded only once."


class Argos(Translator):
    label = "argos"
    in_process = True

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        self._options = options
        self._tell_once = cache(options.notify)
        self._steps: dict[Pair, list[Any]] = {}
        self._turn = asyncio.Lock()

    async def prepare(self, source: str, target: str) -> Route:
        async with self._turn:
            return await in_thread(partial(self._prepare, source, target))

    async def translate(self, text: str, source: str, target: str) -> Translated:
        async with self._turn:
            return await in_thread(partial(_translate, self._steps[source, target], clean(text)))

    def _prepare(self, source: str, target: str) -> Route:
        library = _library_version()
        # Its codes are bare languages and `zt`, so a wrong script is known without the index.
        possible = [language_of(source), language_of(target), "zt"]
        require_codes("Argos", source, target, possible, possible)
        installed = _installed_packages(self._tell_once)
        chain, links = _chain(source, target, installed), {}
        if not chain and not self._options.install:
            notice = f"No Argos package for {source} to {target} is installed. A real run will look for one."
            return Route(f"{library}; no package", notice)
        if not chain:
            links = _index(f"{source} to {target}")
            if not (chain := _chain(source, target, {*installed, *links})):
                codes = [code for pair in (*installed, *links) for code in pair]
                raise unsupported("Argos", source, target, codes, "Its package index has no such pair.")
        loaded = [self._load(installed.get(pair) or self._install(pair, links[pair])) for pair in chain]
        self._steps[source, target] = [step for step, _ in loaded]
        notices = [route.notice for _, route in loaded if route.notice]
        if len(chain) > 1:
            notices.append(
                f"Argos translates {source} to {target} by way of {chain[0][1]}, "
                "because no direct package is installed. Each text is translated twice."
            )
        version = "; ".join([library, *(route.version for _, route in loaded)])
        detail = ", ".join(route.detail for _, route in loaded if route.detail)
        return Route(version, " ".join(notices), detail, pinned=True)

    def _load(self, package: Any) -> tuple[Any, Route]:
        """A new translation object, since the library's own go on using the old model after a package is swapped."""
        name = f"{package.from_code}_{package.to_code}"
        try:
            step = load_library().translate.PackageTranslation(None, None, package)
            files = self._ready_splitter(step.sentencizer, name)
            if self._options.install:
                step.translate("1.")  # This loads the model, so a fault shows before any text.
        except SetupError:
            raise
        except Exception as error:
            raise SetupError(
                f"The Argos package in {package.package_path} does not work ({describe(error)}). "
                "Check the ARGOS_* variables, or remove that folder so that it is installed again."
            ) from error
        # Stanza rewrites its resources.json whenever it starts.
        files += [path for path in package.package_path.rglob("*") if path.name != "resources.json"]
        splitter = type(step.sentencizer).__name__.removesuffix("Sentencizer")
        return step, Route(
            f"{name} {package.package_version} {splitter} {fingerprint(filter(Path.is_file, files))}",
            _borrowed_notice(step.sentencizer, package.from_code),
            f"{name} computes in {step.translator.compute_type}" if step.translator else "",
        )

    def _ready_splitter(self, splitter: Any, name: str) -> list[Path]:
        """Fetch what the sentence splitter lacks, and try it. Returns its files that lie outside the package."""
        sbd = load_library().sbd
        if isinstance(splitter, sbd.StanzaSentencizer):
            if self._options.install:
                _try_stanza(splitter, name)
            return []
        if not (file := sbd.minisbd_models.MODELS.get(splitter.lang)):
            return []
        path, url = Path(sbd.minisbd_models.cache_dir) / file, sbd.minisbd_models.REPO_URL + file

        def check(fetched: Path) -> Path:
            sbd.SBDetect(str(fetched), use_gpu=False).sentences(_PROBE)
            return fetched

        try:
            if self._options.install:
                if not path.is_file():
                    self._fetch_into(path.parent, url, f"Sentence splitter {file}", check)
                splitter.split_sentences(_PROBE)
        except Exception as error:
            remedy = f"Remove {path}, which is damaged" if path.is_file() else f"To work offline, put it at {path}"
            raise SetupError(
                f"The Argos package {name} has no working sentence splitter ({describe(error)}). {remedy}."
            ) from error
        return [path]

    def _install(self, pair: Pair, links: list[str]) -> Any:
        """Install a package from the first link that works."""
        name, causes = f"Argos package {pair[0]}_{pair[1]}", []
        for link in (link for link in links if link.startswith(("http://", "https://"))):
            try:
                return _read_package(self._fetch_into(_packages_folder(), link, name, partial(_unpack, pair)), pair)
            except Exception as error:
                causes.append(describe(error))
        raise SetupError(
            f"Cannot install the {name} ({'; '.join(causes) or 'the index has no link to it'}). "
            f"Try again later. To work offline, unzip the .argosmodel file into {_packages_folder()}."
        )

    def _fetch_into(self, folder: Path, url: str, name: str, check: Callable[[Path], Path]) -> Path:
        """Download a file, and move what `check` makes of it into the folder. It appears whole or not at all."""
        folder.mkdir(parents=True, exist_ok=True)
        progress = self._options.download and partial(self._options.download, name)
        with tempfile.TemporaryDirectory(prefix=".pivot-", dir=folder) as staging:
            fetched = Path(staging, url.partition("?")[0].rpartition("/")[2] or "download")
            fetched.write_bytes(_download(url, _PACKAGE_BYTES, progress))
            made = check(fetched)
            target = folder / made.name
            return target if target.exists() else made.rename(target)  # Another run may have just put it there.


@cache
def load_library() -> Any:
    """The `argostranslate` package, with its modules imported. It reads its settings only this once."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # These would send texts to a remote service, print them, or make every pair vanish. They also hide settings.json.
    fixed = {"ARGOS_MODEL_PROVIDER": "OPENNMT", "ARGOS_DEBUG": "0"}
    # argostranslate's own choice is Stanza, which needs the network at every start and lacks several languages.
    if os.environ.get("ARGOS_CHUNK_TYPE") != "STANZA":
        fixed["ARGOS_CHUNK_TYPE"] = "MINISBD"
    before = {name: os.environ[name] for name in fixed if name in os.environ}
    os.environ.update(fixed)
    try:
        import argostranslate.translate
    except ImportError as error:
        raise SetupError(
            f"The translator argos needs Argos Translate ({error}). In a clone of this project, run "
            '`pip install ".[argos-lt]"`, or `pip install ".[argos]"` for the original build, which brings torch.'
        ) from error
    except Exception as error:
        raise SetupError(
            f"Argos Translate does not start ({describe(error)}). "
            "Check the ARGOS_* variables, and that it may write to its folders (XDG_DATA_HOME, XDG_CACHE_HOME)."
        ) from error
    finally:
        for name in fixed:
            del os.environ[name]
        os.environ.update(before)
    logging.getLogger("argostranslate.utils").disabled = True  # It logs every text at INFO.
    if "ARGOS_CHUNK_TYPE" not in fixed and argostranslate.sbd.stanza is None:
        raise SetupError(f"Stanza cannot be the sentence splitter here, as it is not installed. {_WITHOUT_STANZA}")
    # argostranslate would pick 8-bit arithmetic, which is reported to ruin its published Spanish package.
    if not argostranslate.settings.get_setting("ARGOS_COMPUTE_TYPE"):
        argostranslate.settings.compute_type = "default"
    return argostranslate


def _library_version() -> str:
    """The library, and those of its settings that can change a translation."""
    builds = ("argostranslate", "argos-translate-lt")
    found = {name: f"{name} {each.version}" for name in builds for each in metadata.distributions(name=name)}
    if len(found) > 1:
        raise SetupError(
            "Both argostranslate and argos-translate-lt are installed, and they overwrite each other's files. "
            "Uninstall both, then install one."
        )
    settings = load_library().settings
    # To argos-translate-lt, `auto` means the package's own type too. Users' caches hold its texts under that word.
    same_as_auto = "argos-translate-lt" in found and settings.compute_type == "default"
    return (
        f"{min(found.values(), default='argostranslate')} ctranslate2 {metadata.version('ctranslate2')} "
        f"{settings.device} {'auto' if same_as_auto else settings.compute_type} beam {settings.beam_size}"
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


def _borrowed_notice(splitter: Any, source: str) -> str:
    """Says so when the splitter was made for another language."""
    code, own = getattr(splitter, "lang", ""), {"zt": "zh", "pb": "pt"}.get(source, source)
    if code not in load_library().sbd.minisbd_models.MODELS or code.partition("-")[0] == own:
        return ""
    return f"Argos has no sentence splitter for {source}, and uses its {language_name(code)} one."


def _try_stanza(splitter: Any, name: str) -> None:
    stanza = load_library().sbd.stanza.resources.common
    try:
        # Stanza fetches this list with no timeout, so it is tried here first.
        _download(f"{stanza.DEFAULT_RESOURCES_URL}/resources_{stanza.DEFAULT_RESOURCES_VERSION}.json")
        splitter.split_sentences(_PROBE)
    except Exception as error:
        raise SetupError(
            f"Stanza cannot be the sentence splitter of the Argos package {name} ({describe(error)}). It needs "
            f"the network at every start, and a model for the language. {_WITHOUT_STANZA}"
        ) from error


def _packages_folder() -> Path:
    return Path(os.environ.get("ARGOS_PACKAGES_DIR") or load_library().settings.package_data_dir)


def _read_package(folder: Path, pair: Pair | None = None) -> Any:
    """The package in a folder. Raises an error unless it is whole, and is for this pair if one is given."""
    package = load_library().package.Package(folder)
    codes = (package.from_code, package.to_code)
    if package.type != "translate" or not all(isinstance(code, str) for code in codes) or pair not in (None, codes):
        raise ValueError(f"{folder.name} is a package of another kind, or for other languages")
    if not hasattr(package, "tokenizer") or not (folder / "model" / "model.bin").is_file():
        raise ValueError(f"{folder.name} has no model or no tokenizer")
    return package


def _installed_packages(notify: Notify) -> dict[Pair, Any]:
    """The newest package of each pair, read afresh: the library's own list is cached, and fails on a stray folder."""
    packages = []
    for folder in sorted(_packages_folder().glob("[!.]*/")):
        try:
            packages.append(_read_package(folder))
        except (OSError, ValueError, AttributeError, TypeError) as error:
            notify(f"Ignoring {folder}, which is not an Argos package ({error}). Remove it.")
    newest: dict[Pair, Any] = {}
    for package in sorted(packages, key=lambda each: _version_order(each.package_version), reverse=True):
        used = newest.setdefault((package.from_code, package.to_code), package)
        if used is not package:
            notify(f"Ignoring {package.package_path}: {used.package_path} is used for the same pair. Remove one.")
    return newest


def _version_order(version: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", str(version))]


def _index(wanted: str) -> dict[Pair, list[str]]:
    """The links to the newest package of each pair in the package index."""
    base = os.environ.get("ARGOS_PACKAGE_INDEX") or load_library().settings.package_index
    try:
        entries = json.loads(_download(f"{base.rstrip('/')}/index.json"))
        entries.sort(key=lambda entry: _version_order(entry.get("package_version")))
        return {
            (str(entry["from_code"]), str(entry["to_code"])): [str(link) for link in entry.get("links", [])]
            for entry in entries
            if entry.get("type", "translate") == "translate"
        }
    except Exception as error:
        raise SetupError(
            f"No Argos package for {wanted} is installed, and the index at {public_url(base)} cannot be read "
            f"({describe(error)}). Check the network, or choose another --translator. "
            f"To work offline, unzip the .argosmodel file into {_packages_folder()}."
        ) from error


def _download(
    url: str, limit: int = FILE_BYTES, progress: Callable[[int, int | None], None] | None = None
) -> bytearray:
    import httpx2

    content = bytearray()
    with httpx2.stream("GET", url, timeout=_SILENCE_SECONDS, follow_redirects=True) as response:
        if response.status_code != 200:
            raise OSError(f"{public_url(url)} answered HTTP {response.status_code}")
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > limit:
                raise OSError(f"{public_url(url)} sent over {limit:,} bytes")
            if progress:
                progress(response.num_bytes_downloaded, int(response.headers.get("content-length", 0)) or None)
    return content


def _unpack(pair: Pair, archive: Path) -> Path:
    """The package's folder, unpacked beside the archive."""
    staging = archive.parent / "unpacked"
    with zipfile.ZipFile(archive) as zipped:
        if sum(entry.file_size for entry in zipped.infolist()) > _PACKAGE_BYTES:
            raise ValueError(f"it unpacks to over {_PACKAGE_BYTES:,} bytes")
        zipped.extractall(staging)
    if not (found := next(staging.glob("*/metadata.json"), None)):
        raise ValueError("it holds no package folder")
    _read_package(found.parent, pair)
    return found.parent
