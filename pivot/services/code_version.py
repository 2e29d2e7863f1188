"""Tells when a user's function may have changed, so that no old reply is taken for a new one."""

import ast
import contextlib
import functools
import importlib
import inspect
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from pivot.core.digest import digest

# Code also names the files that it writes, such as logs, so only those that are named like a prompt are followed.
_PROMPT_FILE = re.compile(r"(?=.*(prompt|policy|template|instruction))[\w./ -]{1,200}", re.IGNORECASE)
_RECORD_FILE = re.compile(
    r"(?<![a-z])(logs?|cache|pycache|history|seen|sent|calls)(?![a-z])|\.(jsonl|db|sqlite\d?|py)$"
)
_seen: dict[ModuleType, dict[Path, bytes]] = {}
"""For each module, what its files held when it was last known to match them."""
_unchecked: set[ModuleType] = set()
"""Modules that were imported before pivot saw them. What they imported or read may have been edited since."""


def version_of(module: ModuleType, function: Callable[..., object]) -> str:
    """A hash of the module's file and of the project's files that it uses.

    What is in memory counts too wherever the files do not account for it, as in a notebook.
    """
    *others, source = [data.decode("latin-1").replace("\r\n", "\n") for data in _files(module).values()] or [""]
    loaded = list(_in_memory(function, {}))
    if not source or (others and module in _unchecked) or not all(in_file for _, in_file in loaded):
        others += [text for text, _ in loaded]
    return digest([source, *others] if others else source)


def import_current(name: str) -> ModuleType:
    """The module as its files are now, even if it was imported before they were edited."""
    _forget_if_shadowed(name)
    imported = name in sys.modules
    module = importlib.import_module(name)
    if imported and module not in _seen:
        _unchecked.add(module)
    files, before, edited = _files(module), _seen.get(module, {}), False
    loaded = {path: one for one in list(sys.modules.values()) if (path := _file_of(one)) in files}
    for path, data in files.items():
        edited |= before.get(path, data) != data
        # A script is still running, and pytest changes the code of its test modules as it imports them.
        if (one := loaded.get(path)) and one.__name__ != "__main__" and type(one.__loader__) is SourceFileLoader:
            members = [
                *vars(one).values(),
                *(m for kind in vars(one).values() if type(kind) is type for m in vars(kind).values()),
            ]
            own = [
                item for item in members if isinstance(item, FunctionType) and item.__code__.co_filename == str(path)
            ]
            if edited := edited or not all(map(_in_its_file, own)):
                # importlib.reload would trust a compiled copy from the same second.
                exec(compile(data, str(path), "exec", dont_inherit=True), vars(one))
    _seen[module] = files
    return module


def _forget_if_shadowed(name: str) -> None:
    """One process may test two projects whose modules have the same names. The first one's are then unloaded."""
    top, old = name.partition(".")[0], sys.modules.get(name)
    found = PathFinder.find_spec(top) if old in _seen else None
    if old and found and found.origin and _file_of(sys.modules.get(top)) not in (None, Path(found.origin)):
        files = _seen.pop(old)
        for key, module in list(sys.modules.items()):
            if key.partition(".")[0] == top or _file_of(module) in files:
                del sys.modules[key]


def _file_of(module: object) -> Path | None:
    name = inspect.getattr_static(module, "__file__", None)
    return _path(name) if isinstance(name, str) else None


@functools.cache
def _path(name: str) -> Path:
    """Thousands of loaded modules are looked through each time a function is loaded, so each path is parsed once."""
    return Path(name)


def _is_own(path: Path) -> bool:
    """It belongs to the project, and not to Python or to an installed package."""
    installed = {"site-packages", "dist-packages"}.intersection(path.parts) or str(path).startswith("<frozen")
    return not (
        installed or path.is_relative_to(sysconfig.get_path("stdlib")) or path.is_relative_to(Path(__file__).parents[1])
    )


def _files(module: ModuleType) -> dict[Path, bytes]:
    """The content of the module's file, last, after that of every file of the project that it imports or names."""
    if not (start := _file_of(module)) or not start.is_file():
        return {}
    top = start.parents[min(module.__name__.count(".") + (start.stem == "__init__"), len(start.parents) - 1)]
    roots = [root for root in dict.fromkeys([top, *(Path(entry).absolute() for entry in sys.path)]) if _is_own(root)]
    found: dict[Path, bytes] = {}
    visited = {start}

    def visit(path: Path) -> None:
        data = path.read_bytes()
        tree = _parse(data) if path.suffix == ".py" else None
        for other in _used_by(tree, path, roots) if tree and _is_own(path) else ():
            if other not in visited and other.is_file() and _is_own(other):
                visited.add(other)
                visit(other)
        if path == start or not tree or len(tree.body) > bool(ast.get_docstring(tree)):
            found[path] = data

    visit(start)
    return found


def _used_by(tree: ast.Module, path: Path, roots: list[Path]) -> Iterator[Path]:
    """The files that the code may mean, whether they exist or not."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                parts = [*(package.split(".") if package else ()), *alias.name.split(".")]
                for root in path.parents[level - 1 : level] if level else roots:
                    for length in range(1, len(parts) + 1):
                        stem = root.joinpath(*parts[:length])
                        yield from (stem / "__init__.py", stem.with_suffix(".py"))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and _PROMPT_FILE.fullmatch(node.value):
            for place in (path.parent / node.value, Path.cwd() / node.value):
                inside = sorted(place.rglob("*")) if place.is_dir() else [place]
                yield from (
                    file
                    for file in inside
                    if not _RECORD_FILE.search(f"{node.value}/{file.relative_to(place)}".removesuffix("/.").lower())
                )


@functools.lru_cache(maxsize=256)
def _parse(source: bytes) -> ast.Module | None:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.lru_cache(maxsize=256)
def _definitions(source: bytes) -> tuple[set[CodeType], dict[str, list[object]]]:
    """The compiled functions of a file, and the constants that it assigns to each name."""
    if not (tree := _parse(source)):
        return set(), {}
    constants: dict[str, list[object]] = {}
    for node in ast.walk(tree):
        for target in (
            node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else ()
        ):
            if isinstance(target, ast.Name):
                value = getattr(node, "value", None)
                constants.setdefault(target.id, []).append(value.value if isinstance(value, ast.Constant) else ...)
    return set(_nested(compile(source, "", "exec", dont_inherit=True))), constants


def _source_of(function: FunctionType) -> bytes:
    path = Path(function.__code__.co_filename)
    return path.read_bytes() if path.is_file() else b""


def _in_its_file(function: FunctionType) -> bool:
    return function.__code__ in _definitions(_source_of(function))[0]


def _in_memory(value: object, seen: dict[int, object]) -> Iterator[tuple[str, bool]]:
    """Each function and constant that a value leads to, as text, and whether its file still says the same."""
    if isinstance(value, str | bool | float):
        yield repr(value), True
        return
    if id(value) in seen:
        return
    seen[id(value)] = value  # Keeping it alive keeps its id its own.
    if isinstance(value, FunctionType) and _is_own(Path(value.__code__.co_filename)):
        yield from _function_in_memory(value, seen)
    for part in _parts(value):
        yield from _in_memory(part, seen)


def _function_in_memory(function: FunctionType, seen: dict[int, object]) -> Iterator[tuple[str, bool]]:
    codes = list(_nested(function.__code__))
    constants = [
        sorted(map(repr, item)) if isinstance(item, frozenset) else repr(item)
        for code in codes
        for item in code.co_consts
        if not isinstance(item, CodeType)
    ]
    yield repr([constants, [(code.co_code, code.co_names) for code in codes]]), _in_its_file(function)
    assigned = _definitions(_source_of(function))[1]
    for name in dict.fromkeys(name for code in codes for name in code.co_names if name in function.__globals__):
        value = function.__globals__[name]
        if isinstance(value, str):
            yield value, any(one in (value, ...) for one in assigned.get(name, [...]))
        if isinstance(value, ModuleType) and (file := _file_of(value)) and _is_own(file):
            value = tuple(vars(value).get(name) for code in codes for name in code.co_names)
        yield from _in_memory(value, seen)
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The cell is still empty.
            yield from _in_memory(cell.cell_contents, seen)
    yield from _in_memory((function.__defaults__, function.__kwdefaults__), seen)


def _parts(value: object) -> list[object]:
    """What else decides how a value behaves. Lists and counters are left out, as they mostly record calls."""
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, tuple) or (isinstance(value, dict) and all(isinstance(one, str) for one in value.values())):
        return list(value.values() if isinstance(value, dict) else value)
    if isinstance(value, type):
        return (
            [one for one in vars(value).values() if isinstance(one, FunctionType | str)]
            if value.__module__ == "__main__"
            else []
        )
    if type(value).__module__ == "__main__":
        return [type(value), *(one for one in getattr(value, "__dict__", {}).values() if isinstance(one, str))]
    return [wrapped] if (wrapped := inspect.getattr_static(value, "__wrapped__", None)) else []
