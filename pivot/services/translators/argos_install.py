"""Fetches what Argos Translate needs. Its own downloads have no timeout, and recurse for a minute when offline."""

import io
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import httpx2

from pivot.core.limits import FILE_BYTES
from pivot.core.secrets import public_url
from pivot.errors import Download, SetupError
from pivot.services.http import describe
from pivot.services.translators.argos_library import load_library, packages_folder, read_package, version_order
from pivot.services.translators.batching import Pair
from pivot.services.usercode import in_thread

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
