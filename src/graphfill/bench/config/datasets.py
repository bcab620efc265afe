"""One entry of the config's `datasets:`: where its files come from and how they are prepared."""

import hashlib
import os
import re
from dataclasses import fields
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    model_validator,
)

from graphfill.bench.config.fields import OneOrMore
from graphfill.bench.experiments.converters import CONVERTERS
from graphfill.io.options import Code, Column, ReadOptions
from graphfill.support.wording import suggestion

RAW = Path("data/raw")
UNPINNED = "unpinned"


def slug(name: str) -> str:
    """Return a file stem for `name`: the name itself if it is ordinary, and unique otherwise."""
    if re.fullmatch(r"\w[\w.-]{0,99}", name):
        return name
    readable = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:40] or "dataset"
    # No ordinary name holds a "+", so this can't collide with one.
    return f"{readable}+{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def _is_file_name(name: str) -> bool:
    """Tell whether `name` stays inside its folder and means itself to every system and rule."""
    return bool(re.fullmatch(r'[^\x00-\x1f/\\:*?"<>|{}]{1,200}', name) and name.strip(". "))


def _file_name(name: str) -> str:
    if not _is_file_name(name):
        raise ValueError(f'{name!r} must be a plain name, without any of / \\ : * ? " < > | {{ }}')
    return name


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"{url!r} is not an http or https URL; give a local file as `path`")
    return url


def _checksum(text: str) -> str:
    digest = text.strip().lower().removeprefix("sha256:")
    if digest != UNPINNED and not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise ValueError(f"{text!r} is not a SHA-256 checksum, which has 64 hexadecimal digits")
    return digest


def _converter(name: str) -> str:
    if name not in CONVERTERS:
        raise ValueError(f"there is no converter {name!r}. {suggestion(name, CONVERTERS)}")
    return name


FileName = Annotated[str, AfterValidator(_file_name)]
Urls = Annotated[tuple[Annotated[str, AfterValidator(_web_address)], ...], OneOrMore]


class Source(BaseModel, frozen=True):
    """One file: a local `path`, or else a download. A bare string is short for `{path: ...}`.

    Attributes:
        path: Wins over `url` and its checksum, so that an override can point a shipped entry
            at a local copy.
        url: One address, or several that are tried in turn.
        sha256: Checksum of the file, or of `member` if there is one. "unpinned" waives the check.
        member: The file to take out of the downloaded zip or tar archive.
        file: The download's name on disk, by default the last part of `member` or of the URL.
    """

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    path: Path | None = None
    url: Urls = ()
    sha256: Annotated[str, AfterValidator(_checksum)] | None = None
    member: str | None = None
    file: FileName | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str | Path) else value

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        self._check_origin()
        return self

    def _check_origin(self) -> None:
        if self.path is None and not self.url:
            raise ValueError("needs a `path`, or a `url` with its `sha256`")
        if self.path is not None and re.match(r"https?:", str(self.path)):
            raise ValueError("a download is written {url: ..., sha256: ...}, not as a path")
        if self.path is not None and re.search("[{}]", str(self.path)):
            raise ValueError(f"Snakemake reads the braces in {self.path} as a wildcard; rename it")
        if self.path is None and self.sha256 is None:
            raise ValueError(f"a `url` needs the file's `sha256`, or `sha256: {UNPINNED}`")
        if self.path is None and not _is_file_name(self.file_name):
            raise ValueError(f"{self.url[0]} does not end in a file name; give one as `file`")

    @property
    def file_name(self) -> str:
        """The name of a download on disk."""
        return self.file or PurePosixPath(self.member or unquote(urlsplit(self.url[0]).path)).name

    @property
    def checksum(self) -> str | None:
        """The SHA-256 that the file must have, if it is pinned."""
        overridden = self.path is not None and bool(self.url)
        return None if overridden or self.sha256 == UNPINNED else self.sha256


class Simulation(BaseModel, frozen=True, extra="forbid"):
    """How the real network behind a water or a power model differs from it.

    Attributes:
        demands: The factor on all demands, and the spread of each one's own factor.
        roughness: Each pipe's is off by up to this share.
        hours: Those on a water model's clock at which the meters are read.
        leak: The share of all demand that leaks at a random node, where a split asks for that.
    """

    demands: tuple[PositiveFloat, NonNegativeFloat] | None = None
    roughness: Annotated[float, Field(ge=0, lt=1)] = 0.1
    hours: Annotated[tuple[NonNegativeFloat, ...], OneOrMore, Field(min_length=1)] = (3, 7, 13, 19)
    leak: PositiveFloat = 0.05


class Dataset(Source, ReadOptions, frozen=True):
    """A network to benchmark on.

    The keys of `Source` locate the network's own file, and those of `ReadOptions` say how to
    read it.

    Attributes:
        task: Fill in flows on edges, classes on nodes, or fair exchange rates.
        builtin: A network that needs no file: minnesota, or one of PYPOWER's cases to simulate.
        converter: Makes tables of a benchmark whose files follow no format.
        extra_files: What the converter takes besides the network's file, each with its checksum.
        readings: Flows, if the network's file does not hold them.
        labels: Classes, if the network's file does not hold them.
        nodes: A node table, with coordinates or attributes.
        features: A matrix or a table with a row for each node.
        class_shares: Class to its share of all nodes, which the methods are told.
        seed_sets: Lists of node ids, each a fixed set of labeled nodes.
        flows: Whether flows are measured, drawn as in the flow paper, or simulated from a model.
        net: For the sweep, merge the rows between two nodes into one edge, as the flow paper does.
            Left out, they are merged unless that would lose readings or a key `describes_rows`.
        boundary: Nodes where flow may enter or leave, besides the file's own.
        nonnegative: Whether flows are counts; inferred if left out.
        class_order: The order of the classes in compatibility matrices; sorted by default.
        folder: The folder of the downloads under data/raw; the dataset's name by default.
        optional: Skip the dataset when a file can't be had.
        sweep: Give the dataset its task's sweep. Without one, it serves comparisons only.
        opt_in: Run the dataset only when `only` names it.
    """

    task: Literal["flows", "nodes", "rates"]
    builtin: Annotated[str, Field(pattern=r"^(minnesota|case\d\w*)$")] | None = None
    converter: Annotated[str, AfterValidator(_converter)] | None = None
    extra_files: tuple[Source, ...] = ()
    readings: Source | None = None
    labels: Source | None = None
    nodes: Source | None = None
    features: Source | None = None
    seed_sets: tuple[Source, ...] = ()

    flows: Literal["measured", "synthetic", "simulated"] = "measured"
    simulation: Simulation = Simulation()
    net: bool | None = None  # type: ignore[assignment]
    attributes: Annotated[tuple[Column, ...], OneOrMore] | None = None
    missing: Annotated[tuple[Code, ...], OneOrMore] | None = None
    boundary: Annotated[tuple[str, ...], OneOrMore] = ()
    nonnegative: bool | None = None
    class_order: tuple[str, ...] = ()
    class_shares: dict[str, float] | None = None

    folder: FileName | None = None
    optional: bool = False
    sweep: bool = True
    opt_in: bool = False
    title: str = ""
    credit: str = ""
    terms: str = ""

    @model_validator(mode="before")
    @classmethod
    def _simulations_get_no_sweep(cls, value: object) -> object:
        if isinstance(value, dict) and value.get("flows") == "simulated":
            return value | {"sweep": False}
        return value

    def _check_origin(self) -> None:
        if not self.is_builtin:
            super()._check_origin()

    @model_validator(mode="after")
    def _keys_suit_the_task(self) -> Self:
        for key, task in _TASK_OF_KEY.items():
            if self.task != task and getattr(self, key) != Dataset.model_fields[key].default:
                raise ValueError(f"`{key}` is for `task: {task}`, but the task is {self.task}")
        if not all(file.checksum for file in self.extra_files):
            raise ValueError("each of `extra_files` needs its `sha256`, as it may be a pickle")
        if self.is_builtin and (self.builtin != "minnesota") != (self.flows == "simulated"):
            raise ValueError("of the built-in networks, only PYPOWER's go with `flows: simulated`")
        if self.net and self.two_way:
            raise ValueError("sums of both directions give no net flow: leave out `net`")
        return self

    @property
    def describes_rows(self) -> bool:
        """Whether a key says something of single rows, which netting would lose."""
        columns = self.attributes, self.prior_column, self.site_column
        return self.two_way or any(column is not None for column in columns)

    @property
    def is_builtin(self) -> bool:
        return self.builtin is not None and self.path is None and not self.url

    @property
    def options(self) -> ReadOptions:
        """The keys that the readers take."""
        values = {each.name: getattr(self, each.name) for each in fields(ReadOptions)}
        values["net"] = False  # The network is also kept as it was read.
        if self.url:
            values["member"] = None  # The download has taken it out of its archive.
        return ReadOptions(**values)

    def files(self) -> list[Source]:
        """Every file that the dataset is read from."""
        network = None if self.is_builtin else self
        sources = [
            network,
            *self.extra_files,
            self.readings,
            self.labels,
            self.nodes,
            self.features,
            *self.seed_sets,
        ]
        return [source for source in sources if source is not None]

    def locate(self, name: str, source: Source) -> Path:
        """Where `source` lies on disk when the dataset is called `name`."""
        if source.path is not None:
            # Unlike pathlib, this leaves a name such as ~roads.csv as it is.
            return Path(os.path.expanduser(source.path))  # noqa: PTH111
        return (
            RAW / (self.folder or (name if _is_file_name(name) else slug(name))) / source.file_name
        )


_TASK_OF_KEY = {
    "builtin": "flows",
    "converter": "flows",
    "extra_files": "flows",
    "readings": "flows",
    "flows": "flows",
    "simulation": "flows",
    "net": "flows",
    "boundary": "flows",
    "nonnegative": "flows",
    "labels": "nodes",
    "features": "nodes",
    "class_shares": "nodes",
    "seed_sets": "nodes",
    "class_order": "nodes",
}
