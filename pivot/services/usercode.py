"""Loads and calls a user's own Python function, named as MODULE:FUNCTION."""

import ast
import asyncio
import functools
import importlib
import inspect
import secrets
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from pivot.core.digest import digest
from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError

_HANDED_OVER = sys.modules.setdefault("_pivot_in_memory", ModuleType("_pivot_in_memory"))
_imported: dict[str, tuple[ModuleType, dict[Path, bytes]]] = {}
"""Each module that pivot has imported, with what its files held at the time."""


class UserFunction:
    """A sync or async function that is given, by name, those of the `offered` values that it asks for.

    A first parameter with an unknown name gets the first offered value, so `def reply(message)` works.
    The module is looked for in `folder` (by default the working directory), then among installed packages.
    """

    def __init__(self, reference: str, offered: tuple[str, ...], folder: Path | None = None) -> None:
        self.reference = reference
        module, self._function = _load(reference, folder or Path.cwd())
        self.version = _version_of(module)
        self._first, self._named = _parameters(reference, self._function, offered)

    @property
    def takes(self) -> frozenset[str]:
        """The offered values that it is given."""
        return frozenset(filter(None, (self._first, *self._named)))

    @property
    def asks_for(self) -> frozenset[str]:
        """Those that it names. What falls into `**kwargs` may never be looked at."""
        return self.takes & {self._first, *inspect.signature(self._function).parameters}

    async def __call__(self, values: Mapping[str, Any]) -> Any:
        """Call it without blocking the event loop. Whatever it raises becomes a `CallError`."""
        arguments = [values[self._first]] if self._first else []
        keywords = {name: values[name] for name in self._named}
        try:
            if inspect.iscoroutinefunction(self._function):
                result = self._function(*arguments, **keywords)
            else:
                result = await in_thread(lambda: self._function(*arguments, **keywords))
            return await result if inspect.isawaitable(result) else result
        except (CallError, SetupError):
            raise
        except (Exception, SystemExit) as error:
            raise CallError("exception", clean(f"{self.reference} raised {type(error).__name__}: {error}")) from error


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
    return next(iter(inspect.signature(_load(reference, Path.cwd())[1]).parameters), "")


async def in_thread(work: Callable[[], Any]) -> Any:
    """Run blocking work in a daemon thread, so that a call that hangs cannot keep the process from ending."""
    future: Future[Any] = Future()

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


def _load(reference: str, folder: Path) -> tuple[ModuleType, Callable[..., Any]]:
    module_name, _, attribute = reference.rpartition(":")
    if not module_name or not attribute:
        raise SetupError(f"'{reference}' does not name a function. Write MODULE:FUNCTION, such as app.chat:reply.")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        module = _import(module_name)
    except (Exception, SystemExit) as error:
        raise SetupError(
            clean(f"Cannot import '{module_name}' ({type(error).__name__}: {error}). ")
            + f"It must be installed or lie in {folder}, and is named with dots, without .py."
        ) from error
    function: Any = module
    for part in attribute.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        raise SetupError(f"The module '{module_name}' has no function '{attribute}'. Check the name in '{reference}'.")
    return module, function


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


def _import(name: str) -> ModuleType:
    """The module, imported afresh if pivot imported it before and its files have changed or another shadows it."""
    if (earlier := _imported.get(name)) and sys.modules.get(name) is earlier[0]:
        top, found = name.partition(".")[0], PathFinder.find_spec(name.partition(".")[0])
        shadowed = found and found.origin != getattr(sys.modules.get(top), "__file__", None)
        if shadowed or _sources(earlier[0]) != earlier[1]:
            for path in earlier[1]:  # Python would trust a compiled copy that was made in the same second.
                Path(cache_from_source(path)).unlink(missing_ok=True)
            for key, module in list(sys.modules.items()):
                if key == top or Path(inspect.getattr_static(module, "__file__", None) or "") in earlier[1]:
                    del sys.modules[key]
    if name not in sys.modules:
        module = importlib.import_module(name)
        _imported[name] = module, _sources(module)
    return sys.modules[name]


def _version_of(module: ModuleType) -> str:
    """A hash of the module's file and of the project's modules that it imports. It knows nothing of data files."""
    *others, source = [data.decode("latin-1").replace("\r\n", "\n") for data in _sources(module).values()] or [""]
    return digest([source, *others] if others else source)


def _is_own(path: Path) -> bool:
    """Whether the file belongs to the user's project, and not to Python, to an installed package or to pivot."""
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not (installed or any(map(path.is_relative_to, (sysconfig.get_path("stdlib"), Path(__file__).parents[1]))))


def _sources(module: ModuleType) -> dict[Path, bytes]:
    """The content of each of the project's files that the module imports, and last that of its own."""
    if not (start := Path(getattr(module, "__file__", None) or "")).is_file():
        return {}
    top = start.parents[min(module.__name__.count(".") + (start.stem == "__init__"), len(start.parents) - 1)]
    roots = [root for root in dict.fromkeys([top, *(Path(entry).absolute() for entry in sys.path)]) if _is_own(root)]
    found: dict[Path, bytes] = {}
    visited = {start}

    def visit(path: Path) -> None:
        tree = _parse(data := path.read_bytes())
        for other in _imported_by(tree, path, roots) if tree and _is_own(path) else ():
            if other not in visited and other.is_file() and _is_own(other):
                visited.add(other)
                visit(other)
        if path == start or not tree or len(tree.body) > bool(ast.get_docstring(tree)):
            found[path] = data

    visit(start)
    return found


def _imported_by(tree: ast.Module, path: Path, roots: list[Path]) -> Iterator[Path]:
    """The files that the code's imports may mean, whether they exist or not."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            level, package = getattr(node, "level", 0), getattr(node, "module", None)
            parts = [*(package.split(".") if package else ()), *alias.name.split(".")]
            for root in path.parents[level - 1 : level] if level else roots:
                for length in range(1, len(parts) + 1):
                    stem = root.joinpath(*parts[:length])
                    yield from (stem / "__init__.py", stem.with_suffix(".py"))


@functools.lru_cache(maxsize=256)
def _parse(source: bytes) -> ast.Module | None:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return None
