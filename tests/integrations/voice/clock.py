"""An event loop that skips the waiting, so that calls run with real timings, alike under any load."""

import asyncio
import selectors
import time
from unittest import mock


class _Selector(selectors.DefaultSelector):
    now = 0.0
    threads = 0

    def select(self, timeout=None):
        if self.threads or timeout is None:
            return super().select(None if timeout != 0 else 0)
        if not (ready := super().select(0)):
            self.now += timeout
        return ready


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.clock = _Selector()
        super().__init__(self.clock)

    def time(self):
        return self.clock.now

    def run_in_executor(self, *arguments):
        """Time stands still while a thread works."""
        self.clock.threads += 1
        future = super().run_in_executor(*arguments)
        future.add_done_callback(self._thread_is_done)
        return future

    def _thread_is_done(self, _):
        self.clock.threads -= 1


def run(coroutine, longest=1200):
    with asyncio.Runner(loop_factory=_Loop) as runner:
        loop, epoch = runner.get_loop(), time.time()
        with mock.patch("time.time", lambda: epoch + loop.time()):
            return runner.run(asyncio.wait_for(coroutine, longest))
