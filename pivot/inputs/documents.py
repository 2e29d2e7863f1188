"""Reads one YAML or JSON document into a pydantic model."""

import re
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from pivot.errors import InputError, Problem
from pivot.inputs.explain import choose_from, explain, field_name
from pivot.inputs.grid import column_name
from pivot.inputs.json_text import parse_json
from pivot.inputs.source import MAX_PROBLEMS, Remarks, add_problem, read_text, refusal
from pivot.inputs.tree import LinedDict, LinedList, Unquoted, repeated_key
from pivot.inputs.yaml_text import parse_yaml

M = TypeVar("M", bound=BaseModel)

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_BOOLEANS = {"true": True, "false": False}


def load_document(path: Path, model: type[M], *, encoding: str | None = None) -> M:
    """Load a file as the model, or raise InputError with every problem in it."""
    return load_with_lines(path, model, Remarks(), encoding=encoding)[0]


def load_with_lines(
    path: Path, model: type[M], remarks: Remarks, *, encoding: str | None = None
) -> tuple[M, LinedDict]:
    """Load a file as `load_document` does, add its warnings to `remarks`, and also return the data with its lines."""
    problems: list[Problem] = []
    try:
        document = parse_document(path, read_text(path, encoding), problems, remarks)
        if not isinstance(document, LinedDict):
            fix = f"Write lines of name: value, with names from: {', '.join(model.model_fields)}"
            raise refusal(path, "the file does not hold named fields", fix, getattr(document, "line", 1))
        data = _Fitter(str(path), problems).fit(document, model, [])
        loaded = model.model_validate(data)
    except InputError as error:
        problems += error.problems
    except ValidationError as error:
        problems += explain(error, data, str(path))[:MAX_PROBLEMS]
    if problems:
        raise InputError(sorted(problems, key=lambda problem: problem.line or 0))
    return loaded, data


def document_warnings(path: Path, *, encoding: str | None = None) -> list[Problem]:
    """Return the warnings for a file that has already loaded."""
    remarks = Remarks()
    parse_document(path, read_text(path, encoding), [], remarks)
    return remarks.warnings


def parse_document(path: Path, text: str, problems: list[Problem], remarks: Remarks) -> object:
    """Return the one value in the text of a YAML or JSON file. An empty file gives an empty mapping."""
    is_json = path.suffix.lower() == ".json"
    documents = parse_json(str(path), text, problems) if is_json else parse_yaml(str(path), text, problems, remarks)
    filled = [index for index, document in enumerate(documents) if document is not None]
    if len(filled) > 1:
        raise refusal(path, "the file holds several documents", "Keep one in each file", documents.lines[filled[1]])
    return documents[filled[0]] if filled else LinedDict(1)


class _Fitter:
    """Walks a value beside its type, so that a scalar stays text unless the type leaves it open."""

    def __init__(self, file: str, problems: list[Problem]) -> None:
        self._file = file
        self._problems = problems

    def fit(self, value: Any, annotation: Any, steps: list[str | int]) -> Any:
        options = _options(annotation)
        if Any in options:
            return _plain_data(value)
        for option in options:
            origin, arguments = get_origin(option), get_args(option)
            if isinstance(value, LinedDict) and isinstance(option, type) and issubclass(option, BaseModel):
                return self._fields(value, option, steps)
            if isinstance(value, LinedDict) and origin is dict:
                mapping = LinedDict(value.line)
                mapping.update({key: self.fit(item, arguments[1], [*steps, key]) for key, item in value.items()})
                mapping.lines = value.lines
                return mapping
            if isinstance(value, LinedList) and origin in (tuple, list):
                items = LinedList(value.line)
                items += [self.fit(item, arguments[0], [*steps, index]) for index, item in enumerate(value)]
                items.lines = value.lines
                return items
            if isinstance(value, str) and origin is tuple:
                return self.fit(value, arguments[0], steps) if str not in options else str(value)
            if isinstance(value, str) and origin is Literal:
                return next((choice for choice in arguments if str(choice).lower() == value.lower()), str(value))
        return str(value) if isinstance(value, str) else value

    def _fields(self, value: LinedDict, model: type[BaseModel], steps: list[str | int]) -> LinedDict:
        fields, fitted = model.model_fields, LinedDict(value.line)
        for key, item in value.items():
            name, line = key if key in fields else column_name(key), value.lines[key]
            if name in fitted:
                add_problem(self._problems, repeated_key(self._file, name, line))
            elif name in fields:
                if item is not None:
                    fitted.put(name, self.fit(item, fields[name].annotation, [*steps, name]), line)
            elif model.model_config.get("extra") == "forbid" and key != "$schema":
                fix, field = choose_from(name, fields), field_name([*steps, key])
                add_problem(self._problems, Problem(self._file, "there is no such field", fix, line, field))
        return fitted


def _options(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _options(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [option for member in get_args(annotation) for option in _options(member)]
    return [annotation]


def _plain_data(value: object) -> object:
    """Convert a value for a field of any type. Only JSON's spellings become numbers and booleans, not `007` or `no`."""
    if isinstance(value, dict):
        return {str(key): _plain_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain_data(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    if number := _JSON_NUMBER.fullmatch(value):
        return float(value) if any(number.groups()) else int(value)
    return _BOOLEANS.get(value.lower(), str(value))
