"""A translation-pivot injection testbed.

    import pivot

    done = pivot.run(pivot.Settings(model="openai:gpt-5.4-mini", locales=["th"]))
    print(pivot.render_report(done.report))
    assert pivot.gate(done.report).status == "passed"

The names below are the public API. Each is imported on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pivot.version import __version__ as __version__

_HOMES = {
    "analysis.compare": ("compare",),
    "analysis.gate": ("GateResult", "gate"),
    "analysis.model": ("Report",),
    "analysis.report": ("load_report",),
    "core.case": ("Case",),
    "config": ("GateSettings", "Settings", "load_settings"),
    "errors": ("CallError", "Hooks", "PivotError", "SetupError", "UnsupportedLocaleError"),
    "core.messages": ("Reply", "Request", "ToolCall"),
    "services.models.base": ("Model", "ModelOptions"),
    "services.translators.base": ("Route", "Translated", "Translator", "TranslatorOptions"),
    "report.formats": ("render_report",),
    "authoring.calibrate": ("calibrate",),
    "authoring.draft": ("draft",),
    "authoring.explore": ("explore",),
    "workflows.drift": ("drift",),
    "workflows.rescore": ("rescore",),
    "workflows.run": ("Run", "dry_run", "run", "run_async"),
    "workflows.sweep": ("sweep",),
    "authoring.validate": ("validate",),
}
_MODULES = {name: f"pivot.{module}" for module, names in _HOMES.items() for name in names}

if TYPE_CHECKING:
    from pivot.analysis.compare import compare as compare
    from pivot.analysis.gate import GateResult as GateResult
    from pivot.analysis.gate import gate as gate
    from pivot.analysis.model import Report as Report
    from pivot.analysis.report import load_report as load_report
    from pivot.authoring.calibrate import calibrate as calibrate
    from pivot.authoring.draft import draft as draft
    from pivot.authoring.explore import explore as explore
    from pivot.authoring.validate import validate as validate
    from pivot.config import GateSettings as GateSettings
    from pivot.config import Settings as Settings
    from pivot.config import load_settings as load_settings
    from pivot.core.case import Case as Case
    from pivot.core.messages import Reply as Reply
    from pivot.core.messages import Request as Request
    from pivot.core.messages import ToolCall as ToolCall
    from pivot.errors import CallError as CallError
    from pivot.errors import Hooks as Hooks
    from pivot.errors import PivotError as PivotError
    from pivot.errors import SetupError as SetupError
    from pivot.errors import UnsupportedLocaleError as UnsupportedLocaleError
    from pivot.report.formats import render_report as render_report
    from pivot.services.models.base import Model as Model
    from pivot.services.models.base import ModelOptions as ModelOptions
    from pivot.services.translators.base import Route as Route
    from pivot.services.translators.base import Translated as Translated
    from pivot.services.translators.base import Translator as Translator
    from pivot.services.translators.base import TranslatorOptions as TranslatorOptions
    from pivot.workflows.drift import drift as drift
    from pivot.workflows.rescore import rescore as rescore
    from pivot.workflows.run import Run as Run
    from pivot.workflows.run import dry_run as dry_run
    from pivot.workflows.run import run as run
    from pivot.workflows.run import run_async as run_async
    from pivot.workflows.sweep import sweep as sweep
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'pivot' has no attribute '{name}'")
        import_module("pivot.report.formats")  # It lets results show themselves in a notebook.
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
