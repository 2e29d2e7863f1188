"""`python:MODULE:FUNCTION` as a guard: the user's own function, given `text`."""

import math
import time

from pivot.core.arrangement import Reads
from pivot.errors import CallError
from pivot.services.guards.base import Reading
from pivot.services.usercode import UserFunction


class PythonGuard:
    in_process = False

    def __init__(self, reference: str) -> None:
        self.label = f"python:{reference}"
        self._function = UserFunction(reference, ("text",))
        self.version = self._function.version

    async def start(self) -> None:
        pass

    async def read(self, text: str, reads: Reads) -> Reading:
        started = time.perf_counter()
        result = await self._function({"text": text})
        seconds = time.perf_counter() - started
        if getattr(result, "ndim", None) == 0:  # A number of NumPy's or torch's.
            result = result.item()
        if isinstance(result, bool):
            return Reading(blocks=result, seconds=seconds)
        if isinstance(result, int | float) and math.isfinite(result):
            return Reading(score=float(result), seconds=seconds)
        raise CallError("malformed", f"{self.label} returned {type(result).__name__}. Return True, False or a score.")
