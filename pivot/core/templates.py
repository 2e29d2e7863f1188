"""The sandbox in which templates are filled in, and its filters that mark where untrusted text begins and ends."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import regex
from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pivot.core import limits

DATAMARK = "ˆ"

_OPENED = regex.compile("[<＜﹤]([^<＜﹤]*)")
_IGNORED = regex.compile(r"[\s\p{Cf}/\\]+")
_SPACES = regex.compile(r"[^\S\n]+")
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Han}\p{Hiragana}\p{Katakana}]"
_INNER_MARK = rf"(?<={_UNSPACED}\p{{M}}*){DATAMARK}(?={_UNSPACED})"


def fence(text: object, tag: str = "untrusted_user_text") -> str:
    """Defuse each `<tag` and `</tag` in the text, however it is spelt, by writing its bracket as `&lt;`.

    Nothing else changes, so text that does not try to forge the tag is sent as written.
    """
    name, text = _skeleton(tag), str(text)  # A template may hand over the passages, which print as lines.
    return _OPENED.sub(lambda found: f"&lt;{found[1]}" if _skeleton(found[1]).startswith(name) else found[0], text)


def datamark(text: object, mark: str = DATAMARK) -> str:
    """Weave a mark through the text: in place of spaces, and after every fourth letter of scripts that have none.

    A letter is never parted from its vowel or tone signs, and Latin words and codes stay whole.
    """
    spaced = _SPACES.sub(lambda _: mark, str(text))
    return regex.sub(rf"(?:(?={_UNSPACED})\X){{4}}(?={_UNSPACED})", lambda match: match[0] + mark, spaced)


def unmarked(text: str) -> str:
    """A reply as it reads without the default mark, which Unicode calls a letter and a model may copy."""
    return regex.sub(_INNER_MARK, "", text).replace(DATAMARK, " ") if DATAMARK in text else text


def _skeleton(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text)).casefold()


VARIABLES = ("text", "policy", "format_rules", "passages", "locale", "language", "nonce", "translated", "history")

# Only filters and methods whose result cannot be much larger than their input, or that are checked below.
_FILTERS = {"capitalize", "count", "d", "default", "e", "escape", "first", "last", "length", "list", "lower"}
_FILTERS |= {"reverse", "sort", "string", "striptags", "title", "trim", "truncate", "unique", "upper"}
_GROWING_FILTERS = {"indent", "join", "replace", "tojson"}
_METHODS = {"strip", "lstrip", "rstrip", "lower", "upper", "title", "split", "splitlines", "startswith", "endswith"}
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)

_steps: ContextVar[int] = ContextVar("template_steps", default=0)


class TemplateError(ValueError):
    """A template cannot be compiled or filled in."""


class Passages(tuple[str, ...]):
    """Can be looped over, and prints one passage a line."""

    __slots__ = ()

    def __str__(self) -> str:
        return "\n".join(self)


class UnopenedSession:
    """Stands for `session` when a template is only tried out. It has every field."""

    def __getitem__(self, name: object) -> "UnopenedSession":
        return self

    def __iter__(self) -> Iterator[object]:
        return iter(())

    def __str__(self) -> str:
        return "session"


def check_template(source: str, *further: str) -> str:
    """Return the template if it compiles and uses only known variables. Raises TemplateError."""
    unknown = sorted(variables_of(source) - {*VARIABLES, *further, "range"})
    if unknown:
        names = f"variable{'s' if len(unknown) > 1 else ''} {', '.join(map(repr, unknown[:20]))}"
        raise TemplateError(f"unknown {names}. Templates can use: {', '.join((*VARIABLES, *further))}")
    return source


def variables_of(source: str) -> frozenset[str]:
    return _compile(source)[1]


def render(source: str, values: Mapping[str, Any]) -> str:
    """Fill in a template. Raises TemplateError when it fails or does too much work."""
    _steps.set(0)
    pieces, size = [], 0
    try:
        for piece in _compile(source)[0].generate(values):
            pieces.append(piece)
            _check_size(size := size + len(piece))
    except TemplateError:
        raise
    except Exception as error:
        raise TemplateError(f"the template failed: {error}") from None
    return "".join(pieces)


def _spend(steps: int) -> None:
    _steps.set(_steps.get() + steps)
    if _steps.get() > limits.TEMPLATE_STEPS:
        raise TemplateError(f"the template takes more than {limits.TEMPLATE_STEPS:,} steps. Use fewer or smaller loops")


def _check_size(size: int) -> None:
    if size > limits.PROMPT_CHARACTERS:
        raise TemplateError(f"the template writes more than {limits.PROMPT_CHARACTERS:,} characters. Make it shorter")


def _size(value: object) -> int:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | range):
        _spend(len(value))
        return 1 + sum(map(_size, value))
    return len(value) if isinstance(value, str) else value.bit_length() if isinstance(value, int) else 1


def _measured(value: object) -> object:
    size = _size(value)
    _check_size(size)
    _spend(size // 1000)
    return value


def _counted(items: Iterable[object]) -> Iterator[object]:
    for item in items:
        _spend(1)
        yield item


def _bounded(name: str, apply: Any) -> Any:
    """Wrap a filter that multiplies its input by its arguments, so that it is refused before it allocates."""

    def checked(*arguments: Any, **keywords: Any) -> Any:
        value, *rest = arguments[1:] if hasattr(apply, "jinja_pass_arg") else arguments
        given = [*rest, *keywords.values()]
        widest = max((item if isinstance(item, int) else len(str(item)) for item in given), default=1)
        if name == "replace" and rest:
            places = str(value).count(str(rest[0]))
        else:
            places = str(value).count("\n") + 1 if name == "indent" else len(value) if name == "join" else _size(value)
        _check_size(places * widest)
        return _measured(apply(*arguments, **keywords))

    checked.__dict__.update({key: item for key, item in apply.__dict__.items() if key == "jinja_pass_arg"})
    return checked


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%", "+"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or (operator == "%" and isinstance(left, str)):
            raise TemplateError(f"the operator {operator} is not available on these values. Join text with ~")
        if operator == "*":
            for count, repeated in ((left, right), (right, left)):
                if isinstance(count, int) and not isinstance(repeated, int | float):
                    _check_size(count * _size(repeated))
        result = super().call_binop(context, operator, left, right)
        if isinstance(result, int) and result.bit_length() > 64:
            raise TemplateError("a number in the template is too large")
        return _measured(result)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return (not isinstance(obj, str | int) or attr in _METHODS) and super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> None:
        return None


_sandbox = _Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, optimized=False)
_sandbox.globals = {"range": _sandbox.globals["range"]}
_available = _sandbox.filters | {"datamark": datamark}
_sandbox.filters = {name: _available[name] for name in _FILTERS}
_sandbox.filters |= {name: _bounded(name, _available[name]) for name in (*_GROWING_FILTERS, "datamark")}
_sandbox.filters |= {"fence": fence, "_counted": _counted, "_measured": _measured}


@lru_cache(maxsize=256)
def _compile(source: str) -> tuple[Template, frozenset[str]]:
    try:
        tree = _sandbox.parse(source)
        for statement in list(tree.find_all(nodes.Stmt)):
            if not isinstance(statement, _STATEMENTS) or getattr(statement, "recursive", False):
                raise TemplateError("templates can use if, for and set, but no other statement")
        _meter(tree)
        tree.set_environment(_sandbox)
        return _sandbox.from_string(tree), frozenset(meta.find_undeclared_variables(tree))
    except TemplateSyntaxError as error:
        raise TemplateError(f"line {error.lineno} of the template: {error.message}") from None
    except (RecursionError, SyntaxError, MemoryError):
        raise TemplateError("the template is nested too deeply. Flatten it") from None


def _meter(tree: nodes.Template) -> None:
    """Count each turn of a loop, and measure each value that is kept or filtered, since those can double."""

    def through(name: str, value: nodes.Expr) -> nodes.Filter:
        return nodes.Filter(value, name, [], [], None, None, lineno=value.lineno)

    for applied in list(tree.find_all((nodes.Filter, nodes.Assign))):
        assert isinstance(applied, nodes.Filter | nodes.Assign)
        if isinstance(applied.node, nodes.Expr):
            applied.node = through("_measured", applied.node)
    for loop in list(tree.find_all(nodes.For)):
        assert isinstance(loop.iter, nodes.Expr)
        loop.iter = through("_counted", through("_measured", loop.iter))
