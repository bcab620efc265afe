"""Figures as data: what each one plots, how it looks, and which published numbers it is held to."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from graphfill.bench.config.fields import FunctionName, Names, Section


def _is_a_colour(colour: str) -> str:
    from matplotlib.colors import is_color_like  # Most jobs draw nothing.

    if not is_color_like(colour):
        raise ValueError('must be a colour, such as navy or "#0072B2" (in quotes)')
    return colour


def _is_a_marker(marker: str) -> str:
    from matplotlib.markers import MarkerStyle

    if marker not in MarkerStyle.markers:
        raise ValueError("must be one of Matplotlib's markers, such as o, s, ^, D, x or none")
    return marker


class Look(Section):
    """How a method is drawn in every figure. What is left out is chosen for it."""

    label: str | None = None
    colour: Annotated[str, AfterValidator(_is_a_colour)] | None = None
    marker: Annotated[str, AfterValidator(_is_a_marker)] | None = None
    line: Literal["solid", "dashed", "dotted", "dashdot", "none"] | None = None


class Layered(Section):
    """Settings that fall back on more general ones."""

    def over(self, general: Section) -> Self:
        """These settings, with those of `general` wherever they have their default."""
        unset = [
            key
            for key, field in type(self).model_fields.items()
            if getattr(self, key) == field.get_default(call_default_factory=True)
        ]
        return self.model_copy(update={key: value for key, value in general if key in unset})


class Layout(Layered):
    """What `style` sets for all figures, and a figure for itself.

    Attributes:
        size: Width and height in inches.
        columns: The panels in a row.
        show_title: False leaves the figure's title to the paper's caption.
        show_published: False leaves out the published curves. They are scored all the same.
        spread: What the bands and bars show.
        most_curves: A panel with more curves than this is cut into the groups of its `apart`.
    """

    size: tuple[PositiveFloat, PositiveFloat] | None = None
    font_size: PositiveFloat | None = None
    columns: PositiveInt | None = None
    legend: Literal["right", "below", "none"] | None = None
    show_title: bool | None = None
    show_published: bool | None = None
    spread: Literal["deviation", "error", "none"] | None = None
    most_curves: PositiveInt | None = None


class Style(Layout):
    looks: dict[str, Look] = Field(default_factory=dict)


class Axes(Layered):
    """What a figure sets for all its panels, and a panel for itself.

    Attributes:
        methods: The methods or single curves to show; all by default.
        splits: Show only the scores on random splits, or only those on the dataset's own.
    """

    methods: Names = ()
    splits: Literal["random", "fixed"] | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    xlim: tuple[float | None, float | None] | None = None
    ylim: tuple[float | None, float | None] | None = None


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


class Panel(Axes):
    """Column `y` against column `x`, with a curve for each method and value of `series`.

    Attributes:
        y: A column, or `score` for the one that the sweep's `score` names.
        series: Columns that tell curves apart. Those that the sweep varies are added.
        apart: Title -> the methods that get a panel of their own if this one is crowded.
        references: The methods that each of those panels shows.
        log: The logarithmic axes.
        derive: How the curves come from the table, if they are not means over trials.
        findings: For a curve that differs from the published one, the cause that we found.
    """

    x: str = "labeled_fraction"
    y: str
    title: str = ""
    series: Names = ()
    apart: dict[str, Names] = Field(default_factory=dict)
    references: Names = ()
    log: Literal["", "x", "y", "xy"] = ""
    derive: Literal["relative_to_best", "best_scaling", "error_at_best_scaling"] | None = None
    published: Published | None = None
    findings: dict[str, str] = Field(default_factory=dict)


class Figure(Layout, Axes):
    """One figure of the report. `sources` name its datasets, experiments, studies or comparison.

    An entry without `sources` adjusts the figure that a dataset gets by default.
    """

    section: Literal["flows", "nodes"] | None = None
    title: str = ""
    caption: str = ""
    sources: Names = ()
    panels: tuple[Panel, ...] = ()
    draw: FunctionName = "curves"
