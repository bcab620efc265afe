"""What describes a benchmark, and what comes of running one."""

from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from typing import Any, NamedTuple


class UnavailableError(Exception):
    """A case's input can't be had here, so the case is skipped."""


class Contender(NamedTuple):
    """One way from a job's input to its answer.

    Attributes:
        imports: Modules to load before the clock starts.
        comparable: False if it does the job by another method, so that its answer must differ.
    """

    name: str
    run: Callable[[Any], Any]
    imports: tuple[str, ...] = ()
    comparable: bool = True


class Check(NamedTuple):
    """`gap(input, our answer, their answer)` must be at most `tolerance`."""

    gap: Callable[[Any, Any, Any], float]
    tolerance: float


@dataclass(frozen=True)
class Job:
    """A piece of work, by graphfill and by its rivals.

    Attributes:
        prepare: Makes the input from a shape, a number of edges and a folder for files.
        repeated: False for a job that is timed once, with no call to warm it up.
    """

    name: str
    title: str
    prepare: Callable[..., Any]
    run: Callable[[Any], Any]
    rivals: tuple[Contender, ...] = ()
    check: Check | None = None
    repeated: bool = True


@dataclass(frozen=True)
class Case:
    """A job on one input.

    Attributes:
        alone: Leave out the rivals, which would take too long.
        on_request: Run the case only when a pattern names it.
    """

    job: Job
    shape: str
    n_edges: int = 0
    alone: bool = False
    on_request: bool = False

    @property
    def name(self) -> str:
        return f"{self.job.name}/{self.shape}" + f"/{self.n_edges}" * bool(self.n_edges)

    @property
    def contenders(self) -> tuple[Contender, ...]:
        return Contender("graphfill", self.job.run), *(() if self.alone else self.job.rivals)


class Measurement(NamedTuple):
    """A row of speed.csv.

    Attributes:
        seconds: The shortest wall-clock time of the calls, and `cpu_seconds` that call's CPU time.
        first_seconds: The first call, which also imports modules and loads kernels.
        peak_gigabytes: The most that the process, or a command that it ran, held.
        input_gigabytes: What the process held before the first call.
        gap: How far a rival's answer is from ours.
        failure: Why there is no time, or no agreement.
    """

    case: str
    contender: str
    seconds: float = nan
    cpu_seconds: float = nan
    first_seconds: float = nan
    calls: int = 0
    peak_gigabytes: float = nan
    input_gigabytes: float = nan
    gap: float = nan
    failure: str = ""
