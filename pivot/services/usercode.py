"""Loads and calls a user's own Python function, named as MODULE:FUNCTION."""

import asyncio
import importlib
import inspect
import secrets
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from types import ModuleType
from typing import Any

from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.services.code_version import import_current, version_of

_HANDED_OVER = sys.modules.setdefault("_pivot_in_memory", ModuleType("_pivot_in_memory"))


class UserFunction:
    """A sync or async function that is given, by name, those of the `offered` values that it asks for.

    A first parameter with an unknown name gets the first offered value, so `def reply(message)` works.
    The module is looked for in `folder` (by default the working directory), then among installed packages.
    """

    def __init__(self, reference: str, offered: tuple[str, ...], folder: Path | None = None) -> None:
        self.reference = reference
        module, self._function = _load(reference, folder or Path.cwd())
        self.version = version_of(module, self._function)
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
        module = import_current(module_name)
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
