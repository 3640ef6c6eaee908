"""From a one-thread trace of a link, how far more cores could shorten it.

The trace nests tasks in parallel loops, and loops in tasks. The tasks of one loop may run at the
same time, and all else runs in order.
"""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

WHOLE, LOOP, TASK = "dsymkit-link", "Parallel loop", "Task"


@dataclass
class Event:
    name: str
    start: float
    duration: float
    inner: list["Event"] = field(default_factory=list)

    def time_on(self, cores: float) -> float:
        """A loop takes as long as its longest task, and no less than its work spread evenly."""
        times = [event.time_on(cores) for event in self.inner]
        if self.name == LOOP:
            return max([*times, self.duration / cores])
        return self.duration - sum(event.duration for event in self.inner) + sum(times)

    def chain_share(self) -> float:
        """The longest chain of tasks that must follow each other, as a share of the whole."""
        return self.time_on(math.inf) / self.duration


def read_trace(path: Path) -> Event:
    # An event is recorded when it ends, so one that holds another comes later.
    recorded = json.loads(path.read_text())["traceEvents"]
    ended: list[Event] = []
    for record in (each for each in recorded if each["name"] in (WHOLE, LOOP, TASK)):
        event = Event(record["name"], record["ts"], record["dur"])
        while ended and ended[-1].start >= event.start and ended[-1].name != event.name:
            event.inner.append(ended.pop())
        ended.append(event)
    return ended[-1]
