"""An event loop whose clock jumps ahead instead of waiting, so that tests of pacing are exact and instant."""

import asyncio
import selectors


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._now = 0.0
        selector = selectors.DefaultSelector()
        poll = selector.select

        def select(timeout):
            assert timeout is not None, "every task waits, and nothing will wake one"
            self._now += timeout
            return poll(0)

        selector.select = select
        super().__init__(selector)

    def time(self):
        return self._now


def on_fake_clock(work):
    """Run a coroutine that uses no thread and no socket."""
    with asyncio.Runner(loop_factory=_Loop) as runner:
        return runner.run(work)


def now():
    return asyncio.get_running_loop().time()
