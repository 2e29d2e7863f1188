"""Reads a project's own language packs."""

import re
from collections.abc import Iterator
from pathlib import Path

from pivot.errors import InputError, Problem
from pivot.inputs.documents import load_document
from pivot.inputs.source import collecting, refusal
from pivot.languages.packs import Pack, PackFile
from pivot.languages.tags import normalize_locale


def read_own_packs(folder: Path | None, encoding: str | None = None) -> dict[str, PackFile]:
    """The packs in a folder, by tag. Raises InputError with the problems of all of them."""
    if folder is None:
        return {}
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
    if not paths:
        raise refusal(folder, "this is not a folder of language packs", "Name a folder with files such as tr.yaml")
    packs: dict[str, PackFile] = {}
    problems: list[Problem] = []
    for path in paths:
        with collecting(problems):
            if (tag := _tag(path)) in packs:
                raise refusal(path, f"another file is also the pack for {tag}", "Keep one of them")
            packs[tag] = load_document(path, PackFile, encoding=encoding)
            problems += _faulty_cues(path, Pack(tag, packs[tag]))
    if problems:
        raise InputError(problems)
    return packs


def _tag(path: Path) -> str:
    try:
        return normalize_locale(path.stem)
    except ValueError:
        raise refusal(path, "a pack is named after its locale", "Rename it, as in tr.yaml") from None


def _faulty_cues(path: Path, pack: Pack) -> Iterator[Problem]:
    if not pack.cues.get("refuses"):
        yield Problem(str(path), "is missing, so every reply would pass as an answer", "Add it", field="cues.refuses")
    for cue in pack.cues:
        try:
            if pack.pattern(cue).search(""):
                yield Problem(str(path), "matches an empty text", "Remove any stray | or ?", field=f"cues.{cue}")
        except (re.error, OverflowError) as error:
            fix = "Correct it, and write a bracket that is meant as text with a backslash before it"
            yield Problem(str(path), f"is not a regular expression ({error.args[0]})", fix, field=f"cues.{cue}")
