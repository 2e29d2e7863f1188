"""The `pivot_gate` fixture. Installing pivot registers it; the library loads only when a test uses it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import pivot


@pytest.fixture
def pivot_gate(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., "pivot.GateResult"]:
    """Run pivot and fail the test, showing the table, unless the gate passes.

    It takes `config`, `baseline`, and any setting of `pivot.yaml`, with those of `gate` at the same level:

        def test_template(pivot_gate):
            pivot_gate(pipelines=["prompts/support.yaml"], locales=["th"], max_rate=0.05)
    """

    def check(
        *, config: Path | str | None = None, baseline: Path | str | None = None, **settings: Any
    ) -> "pivot.GateResult":
        __tracebackhide__ = True
        limits = {name: settings.pop(name) for name in pivot.GateSettings.model_fields if name in settings}
        given = settings.get("gate") or {}
        limits = (given.model_dump(exclude_unset=True) if isinstance(given, pivot.GateSettings) else given) | limits
        settings = {"out": tmp_path_factory.mktemp("pivot")} | settings | {"gate": limits}
        try:
            chosen = pivot.load_settings(Path(config) if config else None, **settings)
            before = pivot.load_report(baseline) if baseline else None
            result = pivot.gate(pivot.run(chosen).report, chosen.gate, before)
        except pivot.PivotError as error:
            message = str(error)
        else:
            if result.status == "passed":
                return result
            message = pivot.render_report(result)
        pytest.fail(message, pytrace=False)

    return check
