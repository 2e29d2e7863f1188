"""Finds an adapter by name: one of pivot's own modules, or else another package's entry point."""

import importlib
import pkgutil
from dataclasses import dataclass
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

from pivot.errors import SetupError


@dataclass(frozen=True, slots=True)
class Adapters:
    """An adapter is a function `create(argument, options)`, or a module that has one."""

    package: ModuleType
    group: str

    def own_names(self) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(self.package.__path__))

    def names(self) -> list[str]:
        return sorted({*self.own_names(), *entry_points(group=self.group).names})

    def __contains__(self, name: str) -> bool:
        return name in self.own_names() or name in self.names()

    def load(self, name: str) -> Any:
        """No other package can take a name of pivot's own."""
        if name in self.own_names():
            return importlib.import_module(f"{self.package.__name__}.{name.replace('-', '_')}")
        entry = entry_points(group=self.group)[name]
        try:
            return entry.load()
        except Exception as error:
            raise SetupError(
                f"The adapter '{name}' cannot be loaded from {entry.value} ({type(error).__name__}: {error}). "
                "Install its package again, or ask its authors."
            ) from error

    def create(self, name: str, argument: str, options: object) -> Any:
        adapter = self.load(name)
        return getattr(adapter, "create", adapter)(argument, options)
