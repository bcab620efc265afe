"""When the periods of a problem were."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from graphfill.support.arrays import Floats

MINUTE, HOUR, DAY, WEEK = 60.0, 3600.0, 86_400.0, 604_800.0
MONDAY = np.datetime64("1970-01-05", "us")

Origin: TypeAlias = Literal["date", "monday", "midnight", "start"]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each array has an entry per period, in any order. NaN marks a period that is only a name.

    Attributes:
        elapsed: Time since any fixed moment. It runs on evenly when clocks change. It is in seconds
            if there is a `clock`, and otherwise in any unit, such as a step's number or months.
        clock: Seconds on the local clock since `origin`.
        origin: The date `MONDAY`, the midnight that starts some Monday, any midnight, or the start
            of a run, as for durations and for hours that count past 24.
        time_of_day: Whether the input states it. If not, the clock has a whole day at its midnight
            and a part of a day, such as AM, at its usual middle.
    """

    elapsed: Floats
    clock: Floats | None = None
    origin: Origin = "midnight"
    time_of_day: bool = True

    @property
    def has_weekdays(self) -> bool:
        """Whether `clock // DAY % 7` is the day of the week, with 0 for Monday."""
        return self.clock is not None and self.origin in ("date", "monday")
