"""Imports Argos Translate so that it stays on this machine and keeps quiet, and finds its installed packages."""

import io
import json
import logging
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import IO, Any

from pivot.core.limits import FILE_BYTES
from pivot.core.secrets import public_url
from pivot.errors import Download, Notify, SetupError
from pivot.services.http import describe
from pivot.services.translators.base import Pair
from pivot.services.usercode import in_thread

WITHOUT_STANZA = "Unset ARGOS_CHUNK_TYPE to use MiniSBD, which is downloaded only once."
_DISTRIBUTIONS = ("argostranslate", "argos-translate-lt")


@cache
def load_library() -> Any:
    """The `argostranslate` package, with its modules imported. Slow, and it reads its settings only this once."""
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
    except Exception as error:
        if isinstance(error, ImportError):
            raise SetupError(
                f"The translator argos needs Argos Translate ({error}). In a clone of this project, run "
                '`pip install ".[argos-lt]"`, or `pip install ".[argos]"` for the original build, which brings torch.'
            ) from error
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
        raise SetupError(f"Stanza cannot be the sentence splitter here, as it is not installed. {WITHOUT_STANZA}")
    # argostranslate would pick 8-bit arithmetic, which is reported to ruin its published Spanish package.
    if not argostranslate.settings.get_setting("ARGOS_COMPUTE_TYPE"):
        argostranslate.settings.compute_type = "default"
    return argostranslate


def library_version() -> str:
    """The library, and those of its settings that can change a translation."""
    found = [f"{name} {each.version}" for name in _DISTRIBUTIONS for each in metadata.distributions(name=name)]
    if len({entry.split()[0] for entry in found}) > 1:
        raise SetupError(
            "Both argostranslate and argos-translate-lt are installed, and they overwrite each other's files. "
            "Uninstall both, then install one."
        )
    settings = load_library().settings
    name = found[0] if found else "argostranslate"
    # To argos-translate-lt, `auto` means the package's own type too. Users' caches hold its texts under that word.
    same_as_auto = name.startswith("argos-translate-lt") and settings.compute_type == "default"
    return (
        f"{name} ctranslate2 {metadata.version('ctranslate2')} "
        f"{settings.device} {'auto' if same_as_auto else settings.compute_type} beam {settings.beam_size}"
    )


def packages_folder() -> Path:
    return Path(os.environ.get("ARGOS_PACKAGES_DIR") or load_library().settings.package_data_dir)


def read_package(folder: Path) -> Any:
    """The package in a folder. Raises ValueError, saying what is wrong with it."""
    if not (folder / "metadata.json").is_file():
        raise ValueError("it has no metadata.json")
    try:
        package = load_library().package.Package(folder)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise ValueError(f"its metadata.json is unreadable: {error}") from error
    codes = (package.from_code, package.to_code)
    if package.type != "translate" or not all(isinstance(code, str) for code in codes):
        raise ValueError("it does not translate one language into another")
    if not hasattr(package, "tokenizer") or not (folder / "model" / "model.bin").is_file():
        raise ValueError("its model or tokenizer is missing")
    return package


def installed_packages(notify: Notify) -> dict[Pair, Any]:
    """The newest package of each pair, read afresh: the library's own list is cached, and fails on a stray folder."""
    packages = []
    for folder in sorted(packages_folder().glob("[!.]*/")):
        try:
            packages.append(read_package(folder))
        except ValueError as error:
            notify(f"Ignoring {folder}, which is not an Argos package: {error}. Remove it.")
    newest: dict[Pair, Any] = {}
    for package in sorted(packages, key=lambda each: version_order(each.package_version), reverse=True):
        used = newest.setdefault((package.from_code, package.to_code), package)
        if used is not package:
            notify(f"Ignoring {package.package_path}: {used.package_path} is used for the same pair. Remove one.")
    return newest


def version_order(version: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", str(version))]


_CONNECT_SECONDS, _SILENCE_SECONDS = 5, 15
_PACKAGE_BYTES = 4_000_000_000
_BY_HAND = "To work offline, unzip the .argosmodel file into {folder}."


class FetchError(Exception):
    """A download failed; the message names the address and the cause."""


async def available_packages(wanted: str) -> dict[Pair, list[str]]:
    """The links to the newest package of each pair in the index."""
    base = os.environ.get("ARGOS_PACKAGE_INDEX") or load_library().settings.package_index
    url = f"{base.rstrip('/')}/index.json"
    try:
        entries = json.loads(await fetch(url))
        entries.sort(key=lambda entry: version_order(entry.get("package_version")))
        return {
            (str(entry["from_code"]), str(entry["to_code"])): [str(link) for link in entry.get("links", [])]
            for entry in entries
            if entry.get("type", "translate") == "translate"
        }
    except (FetchError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, FetchError) else f"{public_url(url)} is not a list of packages"
        raise SetupError(
            f"No Argos package for {wanted} is installed, and the package index cannot be read ({cause}). "
            f"Check the network, or choose another --translator. {_BY_HAND.format(folder=packages_folder())}"
        ) from error


async def install_package(pair: Pair, links: list[str], download: Download | None) -> Any:
    """Install from the first link that works. The package appears whole or not at all."""
    name = f"Argos package {pair[0]}_{pair[1]}"
    causes = []
    for link in (link for link in links if link.startswith(("http://", "https://"))):
        try:
            with tempfile.TemporaryFile() as archive:
                await _stream(link, archive, _PACKAGE_BYTES, name, download)
                return await in_thread(lambda: _unpack(archive, pair))
        except FetchError as error:
            causes.append(str(error))
        except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            causes.append(f"{public_url(link)}: {error}")
    raise SetupError(
        f"Cannot install the {name} ({'; '.join(causes) or 'the index has no link to it'}). "
        f"Try again later. {_BY_HAND.format(folder=packages_folder())}"
    )


async def fetch(url: str, name: str = "", download: Download | None = None) -> bytes:
    buffer = io.BytesIO()
    await _stream(url, buffer, FILE_BYTES, name, download)
    return buffer.getvalue()


def staged(folder: Path, fill: Callable[[Path], Path]) -> Path:
    """Move what `fill` makes in a hidden folder into `folder`, so that nobody sees it half written."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pivot-", dir=folder) as staging:
        made = fill(Path(staging))
        target = folder / made.name
        try:
            made.rename(target)
        except OSError:
            if not target.exists():  # Otherwise another run has just put it there.
                raise
    return target


async def _stream(url: str, file: IO[bytes], limit: int, name: str, download: Download | None) -> None:
    import httpx2

    timeout = httpx2.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS)
    headers = {"Accept-Encoding": "identity"}  # So that progress counts the same bytes as the stated length.
    shown = public_url(url)
    try:
        async with (
            httpx2.AsyncClient(timeout=timeout, headers=headers, follow_redirects=True) as client,
            client.stream("GET", url) as response,
        ):
            if response.status_code != 200:
                raise FetchError(f"{shown}: HTTP {response.status_code}")
            length = response.headers.get("content-length", "")
            async for chunk in response.aiter_bytes():
                file.write(chunk)
                if file.tell() > limit:
                    raise FetchError(f"{shown}: over {limit} bytes")
                if download:
                    download(name, file.tell(), int(length) if length.isdecimal() else None)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise FetchError(f"{shown}: {describe(error)}") from error


def _unpack(archive: IO[bytes], pair: Pair) -> Any:
    def checked(folder: Path) -> Any:
        package = read_package(folder)
        if (package.from_code, package.to_code) != pair:
            raise ValueError(f"it translates {package.from_code} to {package.to_code}")
        return package

    def extract(staging: Path) -> Path:
        with zipfile.ZipFile(archive) as zipped:
            if sum(entry.file_size for entry in zipped.infolist()) > _PACKAGE_BYTES:
                raise ValueError(f"it unpacks to over {_PACKAGE_BYTES} bytes")
            zipped.extractall(staging)
        folder = next(staging.glob("*/metadata.json"), staging / "metadata.json").parent
        if folder == staging:
            raise ValueError("it holds no package folder")
        checked(folder)
        return folder

    folder = staged(packages_folder(), extract)
    try:
        return checked(folder)
    except ValueError as error:
        raise SetupError(f"{folder} is in the way of the Argos package of that name: {error}. Remove it.") from error
