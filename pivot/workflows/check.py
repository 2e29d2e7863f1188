"""Tries a set-up with one live call through each service and arrangement. Nothing is cached or stored."""

from pivot.config import Settings
from pivot.runner.hooks import Hooks
from pivot.runner.pipeline import open_pipeline
from pivot.runner.plan import make_plan
from pivot.runner.probe import Probe, probe
from pivot.runner.tasks import run_to_end


def check(settings: Settings, hooks: Hooks) -> list[Probe]:
    """A failed call is not tried again, so that a wrong set-up shows at once."""
    once = settings.model_copy(update={"cache": False, "retries": 0, "batch": False, "max_cost": None})

    async def work() -> list[Probe]:
        async with open_pipeline(make_plan(once, hooks.notify), hooks) as pipeline:
            return await probe(pipeline)

    return run_to_end(work())
