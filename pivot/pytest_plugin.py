"""The `pivot_gate` fixture. Installing pivot registers it; the library loads only when a test uses it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pivot.analysis.gate import GateResult


@pytest.fixture
def pivot_gate(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., "GateResult"]:
    """Run pivot and fail the test, showing the table, unless the gate passes.

    It takes `config`, `baseline`, and any setting of `pivot.yaml`, with those of `gate` at the same level:

        def test_template(pivot_gate):
            pivot_gate(pipelines=["prompts/support.yaml"], locales=["th"], max_rate=0.05)
    """

    def check(*, config: Path | str | None = None, baseline: Path | str | None = None, **settings: Any) -> "GateResult":
        __tracebackhide__ = True
        from pivot.analysis.gate import gate
        from pivot.analysis.report import load_report
        from pivot.config import GateSettings, load_settings
        from pivot.errors import PivotError
        from pivot.report.gate import gate_document
        from pivot.report.writers import to_text
        from pivot.workflows.run import run

        limits = {name: settings.pop(name) for name in GateSettings.model_fields if name in settings}
        given = settings.get("gate") or {}
        limits = (given.model_dump(exclude_unset=True) if isinstance(given, GateSettings) else given) | limits
        settings = {"out": tmp_path_factory.mktemp("pivot")} | settings | {"gate": limits}
        try:
            chosen = load_settings(Path(config) if config else None, **settings)
            before = load_report(baseline) if baseline else None
            done = run(chosen)
            result = gate(done.report, chosen.gate, before)
        except PivotError as error:
            message = str(error)
        else:
            if result.status == "passed":
                return result
            message = to_text(gate_document(result))
        pytest.fail(message, pytrace=False)

    return check
