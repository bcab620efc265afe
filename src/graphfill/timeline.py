"""When the periods of a problem were."""

from dataclasses import dataclass

from graphfill.support.arrays import Floats

HOUR, DAY, WEEK = 3600.0, 86_400.0, 604_800.0


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each array has an entry per period, in any order. NaN marks a period that is only a name.

    Attributes:
        elapsed: Time since any fixed moment. It runs on evenly when clocks change. It is in seconds
            if there is a `clock`, and otherwise in any unit, such as a step's number.
        clock: Seconds on the local clock since some midnight, which with dates starts a Monday.
    """

    elapsed: Floats
    clock: Floats | None = None
