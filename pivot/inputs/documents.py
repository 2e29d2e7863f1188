"""Reads one YAML or JSON document into a pydantic model, and words what is wrong with it."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from pivot.errors import InputError, Problem
from pivot.inputs.parsing import REPEATED_KEY, Record, Unquoted, parse_json, parse_yaml
from pivot.inputs.text import Findings, collecting, column_name, read_text, refusal, summarised

M = TypeVar("M", bound=BaseModel)
_Steps = tuple[str | int, ...]

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_FIELD_PREFIX = re.compile(r"(\w+): (.*)", re.DOTALL)
_LIST = ("must be a list", "Write it as [first, second], or one item a line after '- '")
_MAPPING = ("must hold named fields", "Write them as name: value")
_WORDING = {
    "missing": ("is required", "Add it"),
    "string_type": ("must be text", "Put quotes around it"),
    "path_type": ("must be a path", "Give one file or folder"),
    "string_unicode": ("holds half of a surrogate pair, which is no character", "Write the whole character"),
    "string_too_long": ("is longer than {max_length:,} characters", "Shorten it"),
    "too_long": ("has more than {max_length:,} items", "Use fewer"),
    "too_short": ("is empty", "Give at least one item"),
    "tuple_type": _LIST,
    "list_type": _LIST,
    "dict_type": _MAPPING,
    "model_type": _MAPPING,
}
_SCALARS = {"bool": "true or false", "int": "a whole number", "float": "a number, such as 0.5"}


def load_document(path: Path, model: type[M], *, encoding: str | None = None) -> M:
    """Load a file as the model, or raise InputError with every problem in it."""
    findings = Findings()
    with collecting(findings.errors):
        document = read_document(path, findings, encoding)
        if not isinstance(document.data, dict):
            fix = f"Write lines of name: value, with names from: {', '.join(model.model_fields)}"
            raise refusal(path, "the file does not hold named fields", fix, document.start)
        data = _fitted(document.data, model, (), document, findings)
        try:
            loaded = model.model_validate(data)
        except ValidationError as error:
            findings.add(*explain(error, data, document))
    if findings.errors:
        raise InputError(summarised(findings.errors))
    return loaded


def document_warnings(path: Path, *, encoding: str | None = None) -> list[Problem]:
    """Return the warnings for a file that has already loaded."""
    read_document(path, findings := Findings(), encoding)
    return findings.warnings


def read_document(path: Path, findings: Findings, encoding: str | None = None) -> Record:
    """Return the one value in a YAML or JSON file. An empty file gives an empty mapping."""
    file, text = str(path), read_text(path, encoding)
    documents = parse_json(file, text) if path.suffix.lower() == ".json" else parse_yaml(file, text, findings)
    first, *others = [document for document in documents if document.data is not None] or [Record({}, file, 1)]
    if others:
        raise refusal(path, "the file holds several documents", "Keep one in each file", others[0].start)
    return first


def _fitted(value: Any, annotation: Any, steps: _Steps, document: Record, findings: Findings) -> Any:
    """Walk a value beside its type, so that a scalar stays text unless the type leaves it open."""

    def inner(step: str | int, item: object, kind: object) -> Any:
        return _fitted(item, kind, (*steps, step), document, findings)

    options = _options(annotation)
    for option in options:
        origin, arguments = get_origin(option), get_args(option)
        if isinstance(value, dict) and isinstance(option, type) and issubclass(option, BaseModel):
            fields, fitted = option.model_fields, {}
            for key, item in value.items():
                name = key if key in fields else column_name(key)
                if name in fitted:
                    findings.add(document.problem(_field_name((*steps, name)), *REPEATED_KEY))
                elif name in fields and item is not None:
                    fitted[name] = inner(name, item, fields[name].annotation)
                elif name not in fields and option.model_config.get("extra") == "forbid" and key != "$schema":
                    fix = choose_from(name, fields)
                    findings.add(document.problem(_field_name((*steps, key)), "there is no such field", fix))
            return fitted
        if isinstance(value, dict) and origin is dict:
            return {str(key): inner(key, item, arguments[1]) for key, item in value.items()}
        if isinstance(value, list) and origin in (tuple, list):
            return [inner(index, item, arguments[0]) for index, item in enumerate(value)]
        if isinstance(value, str) and origin is tuple and str not in options:
            return inner(0, value, arguments[0])
        if isinstance(value, str) and origin is Literal:
            return next((choice for choice in arguments if str(choice).lower() == value.lower()), str(value))
        if isinstance(value, Unquoted) and option is Any:
            return _typed(value)
    return str(value) if isinstance(value, str) else value


def _options(annotation: Any) -> list[Any]:
    if annotation is Any:
        return [dict[str, Any], list[Any], Any]
    if get_origin(annotation) is Annotated:
        return _options(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [option for member in get_args(annotation) for option in _options(member)]
    return [annotation]


def _typed(value: Unquoted) -> object:
    """Convert a scalar for a field of any type. Only JSON's spellings are numbers and booleans, not `007` or `no`."""
    if number := _JSON_NUMBER.fullmatch(value):
        return float(value) if any(number.groups()) else int(value)
    return {"true": True, "false": False}.get(value.lower(), str(value))


def choose_from(word: str, choices: Collection[str]) -> str:
    """Suggest the closest choice for a word that is not among them, and list them all."""
    close = difflib.get_close_matches(word[:60].casefold(), choices, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Use one of: {', '.join(choices)}"


def explain(error: ValidationError, data: object, record: Record) -> list[Problem]:
    """Return the problems that pydantic found in `data`, which was made from the record."""
    details = [(_existing_steps(data, detail["loc"]), detail) for detail in error.errors(include_url=False)]
    vague = [detail["type"].endswith("_type") or detail["type"] == "too_short" for _, detail in details]
    # A union fails once for each of its members. The failure that is deepest in the value says what is wrong.
    explained = {
        steps[:length]
        for (steps, _), is_vague in zip(details, vague, strict=True)
        for length in range(len(steps) + (not is_vague))
    }
    problems: dict[tuple[_Steps, str], Problem] = {}
    for (steps, detail), is_vague in zip(details, vague, strict=True):
        if is_vague and steps in explained:
            continue
        message, fix = _words(detail)
        if detail["type"] == "missing":
            steps = (*steps, detail["loc"][-1])
        elif not steps and (named := _FIELD_PREFIX.match(message)):
            steps, message = (named[1],), named[2]
        problems.setdefault((steps, "" if is_vague else message), record.problem(_field_name(steps), message, fix))
    return list(problems.values())


def _existing_steps(value: Any, steps: Sequence[str | int]) -> _Steps:
    """Keep the steps of an error that are keys and indexes. The others name the members of a union."""
    taken = []
    for step in steps:
        if step in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            taken.append(step)
            value = value[step]
    return tuple(taken)


def _field_name(steps: _Steps) -> str:
    """Join the steps to a field into a name such as `messages[0].content`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in steps).removeprefix(".")


def _words(detail: Mapping[str, Any]) -> tuple[str, str]:
    kind, context, value = detail["type"], detail.get("ctx", {}), detail["input"]
    shown = repr(value[:40]) if isinstance(value, str) else "this"
    if kind in _WORDING:
        message, fix = _WORDING[kind]
        return message.format(**context), fix
    if kind == "value_error":
        message, *advice = re.split(r"(?<=\S)\. (?=[A-Z])", str(context["error"]), maxsplit=1)
        return message, "".join(advice)
    if kind == "literal_error":
        return f"{shown} is not a choice", choose_from(str(value), re.findall(r"'([^']*)'", context["expected"]))
    if kind == "string_pattern_mismatch":
        if context["pattern"] == r"\S":
            return "is blank", "Fill it in"
        return f"{shown} is not allowed", f"It must match {context['pattern']}"
    if wanted := _SCALARS.get(kind.partition("_")[0]):
        return f"{shown} is not understood", f"Write {wanted}"
    return f"{shown} is not allowed", detail["msg"].replace("Input", "It", 1)
