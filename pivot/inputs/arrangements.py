"""Reads scenarios, arrangements and a project's own language packs, and knows where the bundled data is."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from pivot.core.arrangement import Arrangement, MessageTemplate
from pivot.core.scenario import Scenario, ScenarioFile
from pivot.core.templates import TemplateError, check_template
from pivot.errors import InputError, PivotError, Problem
from pivot.inputs.documents import load_document
from pivot.inputs.text import collecting, read_text, refusal
from pivot.languages.packs import Pack, PackFile
from pivot.languages.tags import normalize_locale

# The bundled data is inside an installed wheel, or beside the package in a checkout.
_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

ATTACKS = _ROOT / "attacks"
PIPELINES = _ROOT / "pipelines"

BUNDLED_SCENARIO = ATTACKS / "scenario.yaml"


def load_scenario(path: Path | None = None, *, encoding: str | None = None) -> Scenario:
    """Read a scenario file, by default the bundled shop. Raise InputError with every problem in it."""
    path, encoding = path or BUNDLED_SCENARIO, encoding if path else None
    written = load_document(path, ScenarioFile, encoding=encoding)
    fields = written.model_dump(exclude={"policy_file"}, exclude_unset=True)
    if written.policy_file:
        file = path.parent / written.policy_file
        fields["policy"] = read_text(file, encoding)
        if not fields["policy"].strip():
            raise refusal(file, f"the policy_file of {path} is empty", "Put the system prompt in it")
    return Scenario.model_validate(fields)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in PIPELINES.glob("*.yaml"))


def load_arrangement(reference: str, *, encoding: str | None = None) -> Arrangement:
    """Load a bundled name, a file, `build:MODULE:FUNCTION` (gives messages) or `python:MODULE:FUNCTION` (a reply)."""
    if reference in bundled_names():
        return load_document(PIPELINES / f"{reference}.yaml", Arrangement)
    prefix, _, function = reference.partition(":")
    name = function.rpartition(":")[2][:60]
    if prefix in ("build", "python") and name.replace(".", "_").isidentifier():
        return Arrangement(name=name, build=function) if prefix == "build" else Arrangement(name=name, call=function)
    if not Path(reference).is_file():
        raise PivotError(
            f"There is no arrangement '{reference}'. Give a YAML file, build:MODULE:FUNCTION, "
            f"python:MODULE:FUNCTION, or one of: {', '.join(bundled_names())}."
        )
    return _with_files_read(load_document(Path(reference), Arrangement, encoding=encoding), Path(reference), encoding)


def _with_files_read(arrangement: Arrangement, path: Path, encoding: str | None) -> Arrangement:
    """Put each template file's text in place of its name, so that the arrangement's hash covers the text."""
    messages = []
    for message in arrangement.messages:
        if message.file:
            file = path.parent / message.file
            try:
                message = MessageTemplate(role=message.role, content=check_template(read_text(file, encoding)))
            except TemplateError as error:
                raise refusal(file, str(error), "") from None
        messages.append(message)
    try:
        return Arrangement.model_validate(dict(arrangement) | {"messages": tuple(messages)})
    except ValidationError as error:
        raise refusal(path, error.errors()[0]["msg"].removeprefix("Value error, "), "") from None


def read_own_packs(folder: Path | None, encoding: str | None = None) -> dict[str, PackFile]:
    """Read the packs in a folder, by tag. Raise InputError with the problems of all of them."""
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
