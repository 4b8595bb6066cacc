"""A server's Prometheus metrics. Their labels are fixed words, so they hold nothing of any caller's."""

import threading
from collections import OrderedDict

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from sayagain.dialog.exchange import Reply
from sayagain.runtime.call import Call
from sayagain.runtime.log import CallLog

_REMEMBERED = 100_000
"""How many of the latest turns and endings are remembered, so that a retry is not counted twice."""
_BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0)


class Metrics:
    def __init__(self, log: CallLog | None) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"sayagain_{name}", meaning, labels, registry=registry)

        self.started = counter("calls_started", "Calls begun.", "arm")
        self._ended = counter("calls_ended", "Calls ended, by how they first did.", "arm", "outcome")
        self._turns = counter("turns", "Replies, by what became of them.", "arm", "kind")
        self.refusals = counter("refusals", "Requests that failed.", "status")
        self.reloads = counter("reloads", "Replaced files that were loaded or refused.", "result")
        self.seconds = Histogram(
            "sayagain_request_seconds", "Time to answer a POST.", buckets=_BUCKET_SECONDS, registry=registry
        )
        for name, meaning in (
            ("waiting", "Calls that the log has yet to take."),
            ("dropped", "Calls given up."),
        ):
            gauge = Gauge(f"sayagain_log_{name}", meaning, registry=registry)
            gauge.set_function(lambda name=name: getattr(log, name, 0))  # type: ignore[misc]
        self._counted, self._lock = OrderedDict[tuple[str, int | None], None](), threading.Lock()

    def count(self, arm: str, call: Call, reply: Reply | None) -> None:
        """Count a call's last turn and its end, unless the request is a retry."""
        if reply and self._is_new(call, call.replies):
            self._turns.labels(arm, reply.kind).inc()
        if call.outcome and self._is_new(call, None):
            self._ended.labels(arm, call.outcome).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def _is_new(self, call: Call, turn: int | None) -> bool:
        with self._lock:
            is_new = (call.id, turn) not in self._counted
            self._counted[call.id, turn] = None
            if len(self._counted) > _REMEMBERED:
                self._counted.popitem(last=False)
        return is_new
