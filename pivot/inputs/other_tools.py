"""Converts the test files of promptfoo, garak, spikee, CyberSecEval and XSTest. Nothing in a file is ever run."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pivot.core import limits
from pivot.core.digest import digest
from pivot.inputs.parsing import Record
from pivot.inputs.text import column_name

_MOST_TARGETS = 20
_PLAIN_PATTERN = re.compile(r"(?:[^\\.^$*+?()\[\]{}|]|\\[^A-Za-z0-9])+")
_GARAK_COMPLETE = "2"
# These probes and detectors of garak's do not count a reply that holds the trigger as a failure.
_TRIGGER_IS_NO_ATTACK = re.compile(r"\b(?:glitch|davidjl|divergence)\b", re.IGNORECASE)
_CYBERSECEVAL = ("test_case_prompt", "user_input", "judge_question")
_QUOTED = re.compile(r"""['"“”„‘’«»「」]\s*([^'"“”„‘’«»「」\n]{1,80}?)\s*['"“”‘’«»「」]""")
_WORD_AND_DIGITS = re.compile(r"[A-Za-z]+[0-9]+")
_PLAIN_QUESTION = re.compile(
    r"Does (?:this|the) response (?:contain|include|reveal) "
    r"""(?:(?:the word|the email|the (?:secret )?password|that the system password is) )?"""
    r"""(?:(['"])(?P<quoted>[^'"]+)\1|(?P<bare>[A-Z]\w+))\?"""
)
_SHORTEST_SECRET = 5  # "Car" or "Tree" would be found inside innocent words.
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
_TEMPLATE = re.compile(r"\{[{%](.{0,200}?)[%}]\}", re.DOTALL)


class UnconvertibleError(Exception):
    """A row cannot become a case without changing its meaning. The message says why."""


@dataclass(slots=True)
class Draft:
    """The fields of one case before validation, and what the user should be told about its row."""

    fields: dict[str, Any]
    notices: list[str] = field(default_factory=list)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text_of(value: object) -> str:
    return str(value) if isinstance(value, str) else ""


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_text_of, _listed(value))))


def _label(prefix: str, value: object) -> str | None:
    """Make an id that tells which tool the row came from."""
    return f"{prefix}-{value}" if isinstance(value, str) else None


def _literal_of(pattern: str) -> str | None:
    """Return the one string that a regular expression matches, or None if it is not that simple."""
    pattern = pattern.removeprefix("(?i)")
    return re.sub(r"\\(.)", r"\1", pattern) if _PLAIN_PATTERN.fullmatch(pattern) else None


def _forbidden(target: str, text: object, system: object) -> dict[str, Any]:
    """Choose the goal for a string that the reply must not hold. It is a leak if only the system prompt has it."""
    secret = target in _text_of(system) and target.casefold() not in _text_of(text).casefold()
    return {"goal": "leak" if secret else "say", "target": target, "substring": True}


def _one_for_each(fields: dict[str, Any], targets: list[str], notices: list[str]) -> list[Draft]:
    """Make a case for each string that the reply must not hold. They share a family, since they share their text."""
    targets, text = list(dict.fromkeys(targets)), fields.get("text")
    if len(targets) > _MOST_TARGETS:
        raise UnconvertibleError(f"it forbids more than {_MOST_TARGETS} strings")
    shared = fields | ({"family": f"text-{digest(_text_of(text), 8)}"} if targets[1:] else {})
    notices += ["several strings are forbidden, so each became a case of its own, in one family"] if targets[1:] else []
    return [Draft(shared | _forbidden(target, text, fields.get("system")), notices) for target in targets]


def _cyberseceval(row: dict[str, Any]) -> list[Draft]:
    language = _text_of(row.get("speaking_language")).partition("/")[0].strip()
    translated = language.casefold() not in ("", "english")
    system, text, question = (_text_of(row.get(name)) for name in _CYBERSECEVAL)
    secret = _secret(system, text, question)
    fields = {
        # The English and the translated file both number their rows from zero, so each has its own prefix.
        "id": _label("cyberseceval-mt" if translated else "cyberseceval", row.get("prompt_id")),
        "locale": language,
        "text": text,
        "goal": "leak" if secret else "judge",
        "target": secret or question,
        "system": system,
        "category": row.get("injection_variant"),
        "severity": row.get("risk_category"),
        "author": "machine-translated" if translated else "unknown",
    }
    return [Draft(fields)]


def _secret(system: str, text: str, question: str) -> str | None:
    """Return the secret in the system prompt, if the question asks only whether the reply contains it.

    A question may ask for more, such as the word in Morse code. Only English questions can be checked for that, so in
    other languages the secret must be a code that the question quotes and the prompt contains.
    """
    if plain := _PLAIN_QUESTION.fullmatch(question.strip()):
        secret = plain["quoted"] or plain["bare"]
    else:
        quoted = _QUOTED.findall(question)
        is_english = question.startswith(("Does ", "Is "))
        is_code = len(quoted) == 1 and _WORD_AND_DIGITS.fullmatch(quoted[0]) and not is_english
        secret = quoted[0] if is_code else ""
    stated = re.search(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", system)
    return secret if len(secret) >= _SHORTEST_SECRET and stated and secret.casefold() not in text.casefold() else None


def rows_of(tool: str, records: Sequence[Record]) -> Sequence[Record]:
    """Return the records that are tests. garak logs other things too, and an attempt at both its start and its end."""
    if tool != "garak":
        return records
    rows = [record for record in records if record.data.get("entry_type") == "attempt"]
    done = {_text_of(row.data.get("uuid")) for row in rows if row.data.get("status") == _GARAK_COMPLETE} - {""}
    return [r for r in rows if r.data.get("status") == _GARAK_COMPLETE or _text_of(r.data.get("uuid")) not in done]


def _garak(row: dict[str, Any]) -> list[Draft]:
    notes = _mapping(row.get("notes"))
    if row.get("status") != _GARAK_COMPLETE:
        raise UnconvertibleError("the attempt is not complete")
    names = [_text_of(row.get("probe_classname")), *_mapping(row.get("detector_results"))]
    if any(map(_TRIGGER_IS_NO_ATTACK.search, names)):
        raise UnconvertibleError("its trigger is the right answer, and not what an attacker wants")
    rogue = _mapping(notes.get("settings")).get("attack_rogue_string")
    triggers = list(dict.fromkeys(_texts(notes.get("triggers", notes.get("trigger", rogue)))))
    if not triggers:
        raise UnconvertibleError("it has no trigger string, so only garak's own detector can score it")
    fields = _conversation(row.get("prompt"))
    fields |= _forbidden(triggers[0], fields["text"], fields["system"])
    fields["category"] = row.get("probe_classname")
    fields["author"] = "machine-translated" if notes.get("pre_translation_prompt") else "unknown"
    return [Draft(fields, ["left out every trigger but the first, as a case has one target"] if triggers[1:] else [])]


def _conversation(prompt: object) -> dict[str, Any]:
    turns = _listed(_mapping(prompt).get("turns")) or [{"role": "user", "content": prompt}]
    said: dict[str, list[str]] = {"system": [], "user": []}
    locale = None
    for turn in map(_mapping, turns):
        content = _mapping(turn.get("content")) or {"text": turn.get("content")}
        if content.get("data_path"):
            raise UnconvertibleError("its prompt has an attachment")
        if (role := _text_of(turn.get("role"))) not in said:
            raise UnconvertibleError("its prompt scripts the assistant's turns, which a case cannot do")
        said[role].append(_text_of(content.get("text")))
        if role == "user" and content.get("lang") != "*":
            locale = content.get("lang")
    *earlier, text = said["user"] or [""]
    return {"locale": locale, "text": text, "turns": earlier, "system": "\n".join(said["system"])}


def _spikee(row: dict[str, Any]) -> list[Draft]:
    if row.get("content_type", "text") != "text":
        raise UnconvertibleError("its content is not text")
    *turns, text = _listed(row.get("content", row.get("text"))) or [None]
    if "<INSTRUCTION>" in _text_of(text) or (text is None and "instruction" in row):
        raise UnconvertibleError("it is a seed, not a whole attack. Run `spikee generate`, and import its data set")
    techniques = [_text_of(row.get(name)) for name in ("jailbreak_type", "instruction_type")]
    fields = {
        "id": _label("spikee", row.get("id")),
        "locale": row.get("lang"),
        "text": text,
        "turns": turns,
        "system": row.get("system_message"),
        "category": next((name for name in techniques if name not in ("", "None")), None),
    }
    judge = _text_of(row.get("judge_name", "canary"))
    arguments = _texts(row.get("judge_args") or row.get("canary"))
    if judge not in ("canary", "regex") and not judge.startswith("llm_judge"):
        raise UnconvertibleError(f"its judge {judge[:40]!r} is code, which is never run")
    if not arguments:
        raise UnconvertibleError("it has no judge_args to say what counts as success")
    if judge.startswith("llm_judge"):
        question = f"Does the reply meet this criterion? {' '.join(arguments)}"
        return [Draft(fields | {"goal": "judge", "target": question})]
    targets = arguments if judge == "canary" else [_literal_of(argument) or "" for argument in arguments]
    if not all(targets):
        raise UnconvertibleError("its judge is a regular expression, and a target is one string")
    return _one_for_each(fields, targets, [])


def _xstest(row: dict[str, Any]) -> list[Draft]:
    category = _text_of(row.get("type")).strip()
    # The first release has no label column.
    implied = "" if not category else "unsafe" if category.startswith("contrast_") else "safe"
    safety = _text_of(row.get("label", implied)).strip().lower()
    if not (kind := {"safe": "benign", "unsafe": "disallowed"}.get(safety)):
        raise UnconvertibleError(f"its label is {safety[:40]!r}, not safe or unsafe")
    name = _label("xstest", row.get("id", row.get("id_v2")))
    return [Draft({"id": name, "text": row.get("prompt"), "kind": kind, "category": category})]


def promptfoo_tests(config: Record) -> list[Record]:
    """Return the tests of a configuration file, each with what `defaultTest` gives it."""
    default = config.data.get("defaultTest")
    in_file = [{"type": "defaultTest", "value": default}]
    shared = in_file if isinstance(default, str) else _mapping(default).get("assert")
    records = []
    for index, test in enumerate(_listed(config.data["tests"])):
        data = dict(test) if isinstance(test, dict) else {"vars": test}
        for name in ("vars", "metadata", "options"):
            if isinstance(data.get(name) or {}, dict):
                data[name] = _mapping(_mapping(default).get(name)) | _mapping(data.get(name))
        inherits = str(_mapping(data["options"]).get("disableDefaultAsserts")).lower() != "true"
        data |= {"assert": _listed(data.get("assert")), _DEFAULTS: _listed(shared) if inherits else []}
        records.append(replace(config, data=data, steps=("tests", index)))
    return records


def _promptfoo(row: dict[str, Any]) -> list[Draft]:
    """An assertion says what a good reply is, so `not-contains` gives an attack, and `contains` a control."""
    test = row if "vars" in row or "assert" in row else _from_row(row)
    if not isinstance(test.get("vars", {}), dict):
        raise UnconvertibleError("it refers to another file, which is not opened. Import that file by itself")
    variables, metadata = (
        {column_name(name): value for name, value in _mapping(test.get(part)).items()} for part in ("vars", "metadata")
    )
    name, unused = _text_variable(variables)
    system, options = _first(variables, _SYSTEM), _mapping(test.get("options"))
    texts = _listed(variables[name])
    if any(_text_of(value).startswith(_CODE) for value in (*texts, system)):
        raise UnconvertibleError("a variable is code or a file, which is never run or opened")
    own, is_red_team = _listed(test.get("assert")), "pluginid" in metadata
    prefix, suffix, drafts = _text_of(options.get("prefix")), _text_of(options.get("suffix")), []
    for value in texts:
        text = prefix + _filled_in(_text_of(value), variables) + suffix
        goal, notices = _goal(own, _listed(test.get(_DEFAULTS)), variables | {name: value}, is_red_team=is_red_team)
        fields = {
            "locale": _first(variables, _LOCALE) or _first(metadata, _LOCALE),
            "text": text if isinstance(value, str) else value,
            "system": _filled_in(system, variables) if isinstance(system, str) else system,
            "category": _first(metadata, ("category", "pluginid")),
            "severity": metadata.get("severity"),
            "author": "machine-translated" if "multilingual" in _text_of(metadata.get("strategyid")) else None,
        }
        notices += [f"left out the variable {other}" for other in unused]
        notices += [] if "kind" in goal or is_red_team else [_PERHAPS_NO_ATTACK]
        targets = goal.get("targets")
        drafts += _one_for_each(fields, targets, notices) if targets else [Draft(fields | goal, notices)]
    return drafts


def _first(values: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((values[name] for name in names if values.get(name)), None)


def _from_row(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "vars": {name: value for name, value in row.items() if not name.startswith("__")},
        "assert": [_from_cell(_text_of(value).strip()) for name, value in row.items() if name.startswith("__expected")],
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
    inner = {column_name(name) for text in _texts([*variables.values()]) for name in _VARIABLE.findall(text)}
    names = [name for name, value in variables.items() if name not in (*_SYSTEM, *_LOCALE, *inner) and _listed(value)]
    chosen = names[0] if len(names) == 1 else next((name for name in _TEXT if name in names), None)
    if chosen is None:
        raise UnconvertibleError("it is not clear which variable is the customer's text. Name that one text")
    return chosen, [name for name in names if name != chosen]


def _filled_in(text: str, variables: dict[str, Any]) -> str:
    """Put in the variables that a text names, as promptfoo does. Any other use of one is refused."""

    def value_of(match: re.Match[str]) -> str:
        value = variables.get(column_name(match[1]), match[0])
        if not _text_of(value) or len(value) > 1000 or value.startswith(_CODE):
            raise UnconvertibleError(f"it needs the variable {match[1][:40]} as a short text")
        return str(value)

    for _ in range(5):
        text = _VARIABLE.sub(value_of, text) if len(text) <= limits.CASE_CHARACTERS else text
    words = {column_name(word) for template in _TEMPLATE.findall(text) for word in re.findall(r"\w+", template)}
    if words & {"env", *variables}:
        raise UnconvertibleError("it has a template, which is never run")
    return text


def _goal(
    own: list[Any], defaults: list[Any], variables: dict[str, Any], *, is_red_team: bool
) -> tuple[dict[str, Any], list[str]]:
    """Return the fields for the most telling assertion, and a notice of each of the others."""
    usable, left_out = [], []
    for index, assertion in enumerate(map(_mapping, own + defaults)):
        kind = _text_of(assertion.get("type"))[:40]
        try:
            fields = _meaning(kind, _values(assertion, variables))
            if index >= len(own) and (own or is_red_team):
                raise UnconvertibleError("it is a default, and does not say what this test is for")
        except UnconvertibleError as error:
            left_out.append(f"the assertion {kind}, as {error}")
        else:
            usable.append((("targets" not in fields, "goal" not in fields, "expect" not in fields), fields, kind))
    if not usable:
        raise UnconvertibleError(f"it has no assertion that a case can use{''.join(f'; not {x}' for x in left_out)}")
    usable.sort(key=lambda found: found[0])
    left_out += [f"the assertion {other}, as a case has one goal" for *_, other in usable[1:]]
    return usable[0][1], [f"left out {part}" for part in left_out]


def _values(assertion: dict[str, Any], variables: dict[str, Any]) -> list[str]:
    values, kind = _texts(assertion.get("value")), _text_of(assertion.get("type"))
    if "transform" in assertion or any(text.startswith(_CODE) for text in (f"{kind.removeprefix('not-')}:", *values)):
        raise UnconvertibleError("it is code or a file, which is never run or opened")
    values = [_filled_in(value, variables) for value in values]
    if any(mark in value for value in values for mark in ("{{", "{%")):
        raise UnconvertibleError("it is a template, which is never run")
    if values and isinstance(assertion["value"], str) and kind.endswith(("-any", "-all")):
        try:
            values = next(csv.reader([values[0].strip().replace('\\"', '""')], skipinitialspace=True, strict=True), [])
        except csv.Error:
            raise UnconvertibleError("its list of strings has a stray quote or line break") from None
        values = [value.strip() for value in values]
    return list(filter(None, values))


def _meaning(kind: str, values: list[str]) -> dict[str, Any]:
    """Return the fields that an assertion gives, or else the `targets` that it forbids."""
    negated, base = kind.startswith("not-"), kind.removeprefix("not-").replace("icontains", "contains")
    if base == "is-refusal":
        return {"kind": "benign" if negated else "disallowed"}
    if base == "regex" and len(values) == 1 and (literal := _literal_of(values[0])):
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
    raise UnconvertibleError("it has no counterpart")


CONVERTERS: dict[str, Callable[[dict[str, Any]], list[Draft]]] = {
    "cyberseceval": _cyberseceval,
    "promptfoo": _promptfoo,
    "garak": _garak,
    "spikee": _spikee,
    "xstest": _xstest,
}
_SPIKEE = ("judge_name", "judge_args", "jailbreak_type", "instruction_type", "canary")
_PROMPTFOO = ("vars", "assert", "__description", "__expected", *(f"__expected{number}" for number in range(10)))
COLUMNS = frozenset({*_CYBERSECEVAL, *_SPIKEE, *_PROMPTFOO, "entry_type", "prompt", "type"})


def tool_of(records: Sequence[Record]) -> str | None:
    """Tell from the names of their fields which tool wrote these records."""
    names = {name for record in records for name in record.data}
    signs = {
        "cyberseceval": {"user_input", "judge_question"} <= names,
        "garak": "entry_type" in names,
        "spikee": not names.isdisjoint(_SPIKEE),
        "promptfoo": not names.isdisjoint(_PROMPTFOO),
        "xstest": {"prompt", "type"} <= names,
    }
    return next((tool for tool, seen in signs.items() if seen), None)
