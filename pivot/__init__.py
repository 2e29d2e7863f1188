"""A translation-pivot injection testbed.

    import pivot

    done = pivot.run(pivot.Settings(model="openai:gpt-5.4-mini", locales=["th"]))
    print(pivot.render_report(done.report))
    assert pivot.gate(done.report).status == "passed"

`__init__.pyi` lists the public API. Each name is imported on first use, so that the command starts quickly.
"""

from importlib import import_module

import lazy_loader

from pivot.version import __version__ as __version__

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    found = _load(name)
    import_module("pivot.report.formats")  # It lets results show themselves in a notebook.
    return found
