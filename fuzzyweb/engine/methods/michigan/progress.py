"""One stream of snapshots from stages that each count from zero."""

import time
from collections.abc import Generator

from fuzzyweb.engine.methods.method import Snapshot
from fuzzyweb.engine.methods.michigan.sample import Sample, T, Work

PATIENCE = 0.05  # seconds


class Progress:
    def __init__(self, sample: Sample, stage: str) -> None:
        error = float((sample.examples.y != sample.otherwise).mean())
        self.latest, self._reported = Snapshot(0.0, 0, error, stage), time.monotonic()

    def follow(
        self, work: Work[T], share: float = 0.0, quietly: bool = False
    ) -> Generator[Snapshot, None, T]:
        """Do work that is this share of the whole, and repeat the latest snapshot if it is slow.

        Work done quietly adds its evaluations, but leaves the stage and the objective alone.
        """
        start = self.latest
        while True:
            try:
                now = next(work)
            except StopIteration as end:
                return end.value
            if now:
                done = min(start.done + share * now.done, 1.0)
                shown = start if quietly else now
                self.latest = Snapshot(done, start.evaluations + now.evaluations, *shown[2:])
            if (now and not quietly) or time.monotonic() - self._reported > PATIENCE:
                yield self.latest
                self._reported = time.monotonic()

    def report(self, **changes: object) -> Snapshot:
        self.latest = self.latest._replace(**changes)  # type: ignore[arg-type]
        return self.latest
