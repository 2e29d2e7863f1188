"""Imports Argos Translate so that it stays on this machine and keeps quiet, and finds its installed packages."""

import logging
import os
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from pivot.errors import Notify, SetupError
from pivot.services.http import describe
from pivot.services.translators.batching import Pair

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
