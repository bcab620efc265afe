"""Figures as data: what each one plots, and which published numbers it is held against."""

from typing import Literal

from pydantic import Field

from graphfill.bench.config.fields import FunctionName, Section


class Published(Section):
    """A table under data/published.

    Attributes:
        where: Keep the rows with these values.
        columns: Our name for each column that the table names otherwise.
        series: Our name for each curve that the table names otherwise.
        wide: For a table with a column per curve, our name for each such column.
        repetitions: The runs behind each point, if the table does not say.
    """

    file: str
    where: dict[str, str] = Field(default_factory=dict)
    columns: dict[str, str] = Field(default_factory=dict)
    series: dict[str, str] = Field(default_factory=dict)
    wide: dict[str, str] = Field(default_factory=dict)
    repetitions: int = 1


class Panel(Section):
    """Column `y` against column `x`, with a curve for each method and value of `series`.

    Attributes:
        methods: The methods to show; all by default.
        log: The logarithmic axes.
        derive: How the curves come from the table, if they are not means over trials.
        findings: For a curve that differs from the published one, the cause that we found.
    """

    x: str = "labeled_fraction"
    y: str
    title: str = ""
    series: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    log: Literal["", "x", "y", "xy"] = ""
    derive: Literal["relative_to_best", "best_scaling", "error_at_best_scaling"] | None = None
    published: Published | None = None
    findings: dict[str, str] = Field(default_factory=dict)


class Figure(Section):
    """One figure of the report. `sources` name its datasets, experiments, studies or comparison."""

    section: Literal["flows", "nodes"]
    title: str
    caption: str
    sources: tuple[str, ...] = ()
    panels: tuple[Panel, ...] = ()
    draw: FunctionName = "curves"
