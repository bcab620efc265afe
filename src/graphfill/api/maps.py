"""Results that lie on a network, and so have a printed and an interactive map."""

from __future__ import annotations

import html
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from graphfill.api.results import Result
from graphfill.api.types import FilePath
from graphfill.errors import InputError
from graphfill.io.destinations import checked_picture, is_page
from graphfill.io.network import Network
from graphfill.io.options import how_to_set
from graphfill.support.files import replacing
from graphfill.support.sharing import restoring_warning_filters
from graphfill.support.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphfill.plots.geometry import Geometry
    from graphfill.plots.layers import Scene
    from graphfill.plots.results import Chart

    SceneOf = Callable[[int], Scene]  # Of at most so many periods.

MOST_ON_A_PAGE = 500_000  # Edges, or nodes if those are more.
_MOST_VALUES_ON_A_PAGE = 2_000_000  # Edges times periods.
# A notebook stores what it shows, so an unasked map must be light.
_MOST_UNASKED, _MOST_VALUES_UNASKED = 60_000, 200_000
_UNTRUSTED = "The map appears once this notebook is trusted or run again."


@dataclass(frozen=True, repr=False)
class InteractiveMap:
    """A web page that needs no other file. A notebook shows it in a frame.

    Attributes:
        html: The whole page.
    """

    html: str

    def _repr_html_(self) -> str:
        frame = 'title="Map" sandbox="allow-scripts" style="width:100%; height:600px; border:0"'
        # IPython takes a bare iframe for a mistake, and warns.
        return f'<div><iframe {frame} srcdoc="{html.escape(self.html)}">{_UNTRUSTED}</iframe></div>'


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MappedResult(Result):
    _network: Network

    def plot(
        self,
        path: FilePath | None = None,
        *,
        show: str | None = None,
        title: str | None = None,
        basemap: str | None = None,
    ) -> Figure:
        """Draw the map, and write it to `path` if one is given.

        Args:
            path: A .png, .pdf, .svg or .jpg file, or an .html file for the interactive map.
            show: What the colours stand for: "flow", "uncertainty" or "loading" on a map of flows,
                and "class" or "uncertainty" on one of classes.
            title: Your own, in place of one that names the method.
            basemap: As for `explore`.

        Returns:
            The printed map, as a matplotlib figure.
        """
        return self._mapped(partial(self._scene, title), path, show, basemap)

    def explore(
        self, *, show: str | None = None, title: str | None = None, basemap: str | None = None
    ) -> InteractiveMap:
        """The interactive map, for a notebook. It contacts no server unless it has a base map.

        Args:
            show: The view that it opens with, as for `plot`.
            title: As for `plot`.
            basemap: The name of a provider of tiles, such as "CartoDB.Positron", or a web address
                with {z}, {x} and {y} in it. That server learns which area is being viewed.
        """
        return self._page(partial(self._scene, title), show, basemap)

    @abstractmethod
    def _scene(self, title: str | None, most_periods: int) -> Scene: ...

    def _chart(self) -> Chart | None:
        return None

    @property
    def _size(self) -> int:
        return max(self._network.graph.n_edges, self._network.graph.n_nodes)

    @cached_property
    def _geometry(self) -> Geometry:
        from graphfill.plots.geometry import Geometry

        geometry = Geometry.of(self._network)
        self._note(*geometry.notes)
        return geometry

    def _mapped(
        self, scene_of: SceneOf, path: FilePath | None, show: str | None, basemap: str | None
    ) -> Figure:
        if path is not None and is_page(path):
            destination = checked_picture(path, self.inputs, pages=True)
            page = self._page(scene_of, show, basemap)
            with replacing(destination) as unfinished:
                unfinished.write_text(page.html, "utf-8")
            return self._printed(scene_of, show)
        if basemap is not None:
            raise InputError(f"Only an .html map can have {how_to_set('basemap')}.")
        return self._plotted(lambda: self._printed(scene_of, show), path)

    @restoring_warning_filters
    def _printed(self, scene_of: SceneOf, show: str | None) -> Figure:
        from graphfill.plots.results import MOST_PANELS, map_figure

        scene = scene_of(MOST_PANELS)
        return map_figure(scene, _view(scene, show), self._chart())

    @restoring_warning_filters
    def _page(
        self,
        scene_of: SceneOf,
        show: str | None = None,
        basemap: str | None = None,
        most_values: int = _MOST_VALUES_ON_A_PAGE,
    ) -> InteractiveMap:
        from graphfill.plots.interactive import map_page

        if self._size > MOST_ON_A_PAGE:
            raise InputError(
                f"An interactive map holds at most {MOST_ON_A_PAGE:,} edges and as many nodes, and "
                f"this one would need {self._size:,}. Draw a .png, or save a .gpkg for a GIS."
            )
        scene = scene_of(most_values // self._size)
        return InteractiveMap(map_page(scene, _view(scene, show), basemap))

    def _repr_html_(self) -> str:
        if self._size > _MOST_UNASKED:
            return super()._repr_html_()
        page = self._page(partial(self._scene, None), most_values=_MOST_VALUES_UNASKED)
        return super()._repr_html_() + page._repr_html_()


def _view(scene: Scene, show: str | None) -> str:
    view = next(iter(scene.views)) if show is None else show.lower()
    if view not in scene.views:
        raise InputError(f"This map can show {listed(list(scene.views))}, but not {show!r}.")
    return view
