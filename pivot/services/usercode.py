"""Loads and calls a user's own Python function, named as MODULE:FUNCTION."""

import ast
import asyncio
import functools
import importlib
import inspect
import os
import secrets
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from itertools import accumulate, product
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from pivot.core.digest import digest
from pivot.errors import CallError, SetupError
from pivot.services.http import describe

T = TypeVar("T")
_Sources = dict[Path, bytes]

_HANDED_OVER = sys.modules.setdefault("_pivot_in_memory", ModuleType("_pivot_in_memory"))
_imported: dict[str, tuple[ModuleType, _Sources]] = {}
"""Each module that pivot has imported, with what its files held at the time."""


class UserFunction:
    """A sync or async function that is given, by name, those of the `offered` values that it asks for.

    A first parameter with an unknown name gets the first offered value, so `def reply(message)` works.
    The module is looked for in the working directory, then among installed packages.
    """

    in_process = pinned = False  # It may well call a service, so deadlines and the limit on concurrency apply.

    def __init__(self, reference: str, offered: tuple[str, ...]) -> None:
        self.reference, self.label = reference, f"python:{reference}"
        self._function, sources = _load(reference)
        *others, own = [data.decode("latin-1").replace("\r\n", "\n") for data in sources.values()] or [""]
        self.version = digest([own, *others] if others else own)
        """A hash of the module's file and of the project's modules that it imports. It knows nothing of data files."""
        self._first, self._named = _parameters(reference, self._function, offered)
        self.takes = frozenset(filter(None, (self._first, *self._named)))
        """The offered values that it is given."""
        self.asks_for = self.takes & {self._first, *inspect.signature(self._function).parameters}
        """Those that it names. What falls into `**kwargs` may never be looked at."""

    async def call(self, values: Mapping[str, Any]) -> tuple[Any, float]:
        """Its result and the seconds that it took. It blocks no event loop. What it raises becomes a `CallError`."""
        started = time.perf_counter()
        arguments = [values[self._first]] if self._first else []
        keywords = {name: values[name] for name in self._named}
        try:
            if inspect.iscoroutinefunction(self._function):
                result = self._function(*arguments, **keywords)
            else:
                result = await in_thread(lambda: self._function(*arguments, **keywords))
            return (await result if inspect.isawaitable(result) else result), time.perf_counter() - started
        except (CallError, SetupError):
            raise
        except (Exception, SystemExit) as error:
            raise CallError("exception", f"{self.reference} raised {describe(error)}") from error


def reference_to(function: Callable[..., Any]) -> str:
    """MODULE:FUNCTION for a function that a program hands over.

    One that cannot be found by its name, such as a lambda, is kept under a new name. What it has captured cannot be
    hashed, so it gets another name each time, and no cached reply of its earlier self.
    """
    home, name = getattr(function, "__module__", None) or "", getattr(function, "__name__", "")
    if getattr(sys.modules.get(home), name, None) is function:
        return f"{home}:{name}"
    key = f"{name if name.isidentifier() else 'function'}_{secrets.token_hex(4)}"
    setattr(_HANDED_OVER, key, function)
    return f"{_HANDED_OVER.__name__}:{key}"


def look_in(folder: Path | None) -> None:
    """Also look for modules in this folder, after the working directory."""
    if folder:
        first = [str(Path.cwd()), str(folder.absolute())]
        sys.path[:] = [*first, *(entry for entry in sys.path if entry not in first)]


def first_parameter(reference: str) -> str:
    """The name of the function's first parameter, which tells a chat model from a translator."""
    return next(iter(inspect.signature(_load(reference)[0]).parameters), "")


async def in_thread(work: Callable[[], T]) -> T:
    """Run blocking work in a daemon thread, so that a call that hangs cannot keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(work())
        except (StopIteration, SystemExit) as error:  # Neither may be raised through an event loop.
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def _load(reference: str) -> tuple[Callable[..., Any], _Sources]:
    module_name, _, attribute = reference.rpartition(":")
    if not module_name or not attribute:
        raise SetupError(f"'{reference}' does not name a function. Write MODULE:FUNCTION, such as app.chat:reply.")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        module, sources = _import(module_name)
    except (Exception, SystemExit) as error:
        raise SetupError(
            f"Cannot import '{module_name}' ({describe(error)}). "
            f"It must be installed or lie in {folder}, and is named with dots, without .py."
        ) from error
    function: Any = module
    for part in attribute.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        raise SetupError(f"The module '{module_name}' has no function '{attribute}'. Check the name in '{reference}'.")
    return function, sources


def _parameters(reference: str, function: Callable[..., Any], offered: tuple[str, ...]) -> tuple[str, list[str]]:
    """Which offered value is passed by position, if any, and which by name."""
    first, named = "", []
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if parameter.kind is parameter.VAR_KEYWORD:
            named = [name for name in offered if name != first]
        elif by_name and parameter.name in offered and parameter.name != first:
            named.append(parameter.name)
        elif index == 0 and parameter.kind is not parameter.KEYWORD_ONLY:
            first = offered[0]
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            raise SetupError(
                f"{reference} needs '{parameter.name}', which pivot cannot supply. "
                f"Give it a default, or use these parameter names: {', '.join(offered)}."
            )
    return first, named


def _import(name: str) -> tuple[ModuleType, _Sources]:
    """The module, imported afresh if pivot imported it before and its files have changed or another shadows it."""
    if (earlier := _imported.get(name)) and sys.modules.get(name) is earlier[0]:
        top, found = name.partition(".")[0], PathFinder.find_spec(name.partition(".")[0])
        shadowed = found and found.origin != getattr(sys.modules.get(top), "__file__", None)
        if not shadowed and _sources(earlier[0]) == earlier[1]:
            return earlier
        for path in earlier[1]:  # Python would trust a compiled copy that was made in the same second.
            Path(cache_from_source(str(path))).unlink(missing_ok=True)
        for key, loaded in list(sys.modules.items()):
            if key == top or Path(inspect.getattr_static(loaded, "__file__", None) or "") in earlier[1]:
                del sys.modules[key]
    if module := sys.modules.get(name):  # The program that calls pivot imported it, so it is never replaced.
        return module, _sources(module)
    module = importlib.import_module(name)
    _imported[name] = module, _sources(module)
    return _imported[name]


@functools.cache
def _is_own(path: Path) -> bool:
    """Whether the file belongs to the user's project, and not to Python, to an installed package or to pivot."""
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    others = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
    return not (installed or any(map(path.is_relative_to, others)))


def _sources(module: ModuleType) -> _Sources:
    """The content of each of the project's files that the module imports, and last that of its own."""
    if not (start := Path(getattr(module, "__file__", None) or "")).is_file():
        return {}
    top = start.parents[min(module.__name__.count(".") + (start.stem == "__init__"), len(start.parents) - 1)]
    roots = [root for root in dict.fromkeys([top, *(Path(entry).absolute() for entry in sys.path)]) if _is_own(root)]
    found: _Sources = {}
    visited, tried = {start}, set()

    def visit(path: Path) -> None:
        imports, has_code = _outline(data := path.read_bytes())
        for level, parts in imports if _is_own(path) else ():
            for place in product(path.parents[level - 1 : level] if level else roots, parts):
                if place not in tried:
                    tried.add(place)
                    for other in (Path(*place, "__init__.py"), Path(*place).with_suffix(".py")):
                        if other not in visited and other.is_file() and _is_own(other):
                            visited.add(other)
                            visit(other)
        if path == start or has_code:
            found[path] = data

    visit(start)
    return found


@functools.lru_cache(maxsize=1024)
def _outline(source: bytes) -> tuple[list[tuple[int, list[str]]], bool]:
    """Each import as its number of leading dots and the paths that it may mean, and whether the file holds code."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return [], True
    imports = []
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            parts = ".".join(filter(None, (getattr(node, "module", None), alias.name))).split(".")
            imports.append((getattr(node, "level", 0), list(accumulate(parts, os.path.join))))
    return imports, len(tree.body) > bool(ast.get_docstring(tree))
