"""Keys that only a user's own code reads. No adapter sees them, yet an exception or a reply can quote one."""

import os
import re

from pivot.core.secrets import protect
from pivot.runner.plan import Plan

_KEY_NAME = re.compile(r"(API|AUTH|ACCESS|SECRET)_?KEY$|_TOKEN$", re.IGNORECASE)
_SHORTEST = 16  # Shorter values are mostly placeholders and settings, which a reply may hold by chance.
_SHORTEST_TARGET = 6  # A key may hold a shorter one by chance.


def protect_environment(plan: Plan) -> None:
    """Mask the environment's keys from now on, except one that is the secret or a target: that would hide a leak."""
    targets = {plan.scenario.secret, *(case.target for case in plan.cases)}
    sought = [target for target in targets if target and len(target) >= _SHORTEST_TARGET]
    for name, value in os.environ.items():
        key = value.strip()
        if len(key) >= _SHORTEST and _KEY_NAME.search(name) and not any(key in one or one in key for one in sought):
            protect(key)
