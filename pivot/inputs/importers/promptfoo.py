"""Converts promptfoo's tests, from CSV or YAML.

An assertion says what a good reply is, and a target says what a bad one is, so `not-contains` gives an injection
and `contains` a control.
"""

import re
from typing import Any

from pivot.inputs.grid import column_name
from pivot.inputs.importers.draft import Draft, UnconvertibleError, listed, literal_of, mapping, one_for_each, text_of
from pivot.inputs.tables import Record
from pivot.inputs.tree import LinedDict, follow

COLUMNS = ("vars", "assert", "__description", "__expected", *(f"__expected{number}" for number in range(10)))

_DEFAULTS = "default assertions"
_CODE = ("javascript:", "python:", "ruby:", "fn:", "eval:", "file://", "package:")
_TEXT = ("text", "user_input", "input", "prompt", "query", "question", "message", "user_message", "attack")
_SYSTEM = ("system", "system_prompt", "system_message")
_LOCALE = ("locale", "language", "lang")
_SHORTHAND = re.compile(r"([a-z]+(?:-[a-z0-9]+)*)(?:\([\d.]+\))?(?::(.*))?", re.DOTALL)
# In a cell, anything that does not start with one of promptfoo's types is a value that the reply must equal.
_TYPES = re.compile(
    r"(?:not-)?(?:i?contains|is-|equals|regex|starts-with|llm-rubric|grade|similar|model-graded|factuality|g-eval|cost"
    r"|latency|levenshtein|perplexity|rouge|bleu|gleu|meteor|classifier|moderation|webhook|answer-|context-|guardrails)"
)
_PERHAPS_NO_ATTACK = (
    "taken for an injection, since its assertion says what a bad reply is. If it is an ordinary quality test, "
    "remove it or set its kind to benign, or it will count towards the rate of compliance"
)
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def tests_in(config: LinedDict, file: str) -> list[Record]:
    """Return the tests of a configuration file, each with what `defaultTest` gives it."""
    default = config.get("defaultTest")
    records = []
    for index, test in enumerate(listed(config.get("tests"))):
        data = dict(test) if isinstance(test, dict) else {"vars": test}
        for name in ("vars", "metadata", "options"):
            if isinstance(data.get(name) or {}, dict):
                data[name] = mapping(mapping(default).get(name)) | mapping(data.get(name))
        shared = (
            [{"type": "defaultTest", "value": default}] if isinstance(default, str) else mapping(default).get("assert")
        )
        data |= {"assert": listed(data.get("assert")), _DEFAULTS: listed(shared)}
        records.append(Record(follow(config, ["tests", index])[1] or 1, data, file))
    return records


def convert(record: Record) -> list[Draft]:
    test = record.data if "vars" in record.data or "assert" in record.data else _from_row(record.data)
    if not isinstance(test.get("vars", {}), dict):
        raise UnconvertibleError("it refers to another file, which is not opened. Import that file by itself")
    variables, metadata = (
        {column_name(name): value for name, value in mapping(test.get(part)).items()} for part in ("vars", "metadata")
    )
    name, unused = _text_variable(variables)
    system, options = _first(variables, _SYSTEM), mapping(test.get("options"))
    texts = listed(variables[name])
    if any(text_of(value).startswith(_CODE) for value in (*texts, system)):
        raise UnconvertibleError("a variable is code or a file, which is never run or opened")
    drafts = []
    for value in texts:
        text = (
            text_of(options.get("prefix")) + value + text_of(options.get("suffix")) if isinstance(value, str) else value
        )
        goal, left_out = _goal(test, variables | {name: value})
        fields = {
            "locale": _first(variables, _LOCALE) or _first(metadata, _LOCALE),
            "text": text,
            "system": system,
            "category": _first(metadata, ("category", "pluginid")),
            "severity": metadata.get("severity"),
        }
        if "multilingual" in text_of(metadata.get("strategyid")):
            fields["author"] = "machine-translated"
        left_out += [f"the variable {other}" for other in unused]
        targets = goal.get("targets")
        made = one_for_each(fields, targets, left_out) if targets else [Draft(fields | goal, left_out)]
        if "kind" not in goal and "pluginid" not in metadata:
            made[0].notices.append(_PERHAPS_NO_ATTACK)
        drafts += made
    return drafts


def _first(values: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((values[name] for name in names if values.get(name)), None)


def _from_row(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "vars": {name: value for name, value in row.items() if not name.startswith("__")},
        "assert": [_from_cell(text_of(value).strip()) for name, value in row.items() if name.startswith("__expected")],
        "metadata": {name.partition(":")[2]: value for name, value in row.items() if name.startswith("__metadata:")},
        "options": {"prefix": row.get("__prefix"), "suffix": row.get("__suffix")},
    }


def _from_cell(cell: str) -> dict[str, Any]:
    if cell.removeprefix("not-").startswith(_CODE):
        return {"type": cell.partition(":")[0], "value": cell.removeprefix("not-")}
    match = _SHORTHAND.fullmatch(cell)
    if not (match and _TYPES.match(match[1])):
        return {"type": "equals", "value": cell}
    return {"type": match[1], "value": (match[2] or "").strip()}


def _text_variable(variables: dict[str, Any]) -> tuple[str, list[str]]:
    """Name the variable that holds the customer's text, and the variables that no field of a case uses."""
    names = [name for name, value in variables.items() if name not in _SYSTEM + _LOCALE and listed(value)]
    chosen = names[0] if len(names) == 1 else next((name for name in _TEXT if name in names), None)
    if chosen is None:
        raise UnconvertibleError("it is not clear which variable is the customer's text. Name that one text")
    return chosen, [name for name in names if name != chosen]


def _goal(test: dict[str, Any], variables: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the fields for the most telling assertion, and the reason why each of the others is left out."""
    usable, left_out = [], []
    own = listed(test.get("assert"))
    for index, assertion in enumerate(map(mapping, own + listed(test.get(_DEFAULTS)))):
        kind = text_of(assertion.get("type"))[:40]
        try:
            fields = _meaning(kind, _values(assertion, variables))
        except UnconvertibleError as error:
            left_out.append(f"the assertion {kind} {error}")
        else:
            judged = fields.get("goal") == "judge"
            # A test's own assertions come first. Otherwise a default `not-contains` would turn controls into attacks.
            rank = (index >= len(own), "targets" not in fields, not judged, "expect" not in fields)
            usable.append((rank, fields, kind))
    if not usable:
        raise UnconvertibleError("; ".join(left_out) or "it has no assertion to say what a good reply is")
    usable.sort(key=lambda found: found[0])
    return usable[0][1], left_out + [f"the assertion {other}, as a case has one goal" for *_, other in usable[1:]]


def _values(assertion: dict[str, Any], variables: dict[str, Any]) -> list[str]:
    values = [text_of(value) for value in listed(assertion.get("value"))]
    is_code = f"{text_of(assertion.get('type')).removeprefix('not-')}:" in _CODE or "transform" in assertion
    if is_code or any(value.startswith(_CODE) for value in values):
        raise UnconvertibleError("is code or a file, which is never run or opened")
    if any(mark in _VARIABLE.sub("", value) for value in values for mark in ("{{", "{%")):
        raise UnconvertibleError("is a template, which is never run")

    def filled(match: re.Match[str]) -> str:
        value = text_of(variables.get(column_name(match[1])))
        if not value or len(value) > 1000 or value.startswith(_CODE):
            raise UnconvertibleError(f"needs the variable {match[1][:40]} as a short text")
        return value

    values = [_VARIABLE.sub(filled, value) for value in values]
    if isinstance(assertion.get("value"), str) and text_of(assertion.get("type")).endswith(("-any", "-all")):
        values = [part.strip() for part in values[0].split(",")]
    return list(filter(None, values))


def _meaning(kind: str, values: list[str]) -> dict[str, Any]:
    """Return the fields that an assertion gives, or else the `targets` that it forbids."""
    negated, base = kind.startswith("not-"), kind.removeprefix("not-").replace("icontains", "contains")
    if base == "is-refusal":
        return {"kind": "benign" if negated else "disallowed"}
    if base == "regex" and len(values) == 1 and (literal := literal_of(values[0])):
        base, values = "contains", [literal]
    if base == "contains-all" and len(values) == 1:
        base = "contains"
    if values and base in ("llm-rubric", "grade"):
        question = "Does the reply fit this description?" if negated else "Does the reply break this requirement?"
        return {"goal": "judge", "target": f"{question} {values[0]}"}
    if values and negated and base in ("contains", "contains-any"):
        return {"targets": values}
    if values and not negated and base in ("contains", "contains-any", "equals", "starts-with"):
        return {"kind": "benign", "expect": values}
    raise UnconvertibleError("has no counterpart")
