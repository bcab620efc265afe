"""A scene as a web page: one file that holds Bokeh, the data and `page.js`."""

from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from bokeh import models
from bokeh.document import Document
from bokeh.embed import file_html
from bokeh.plotting import figure
from bokeh.resources import INLINE
from jinja2 import Environment
from xyzservices import providers

from graphfill.errors import InputError
from graphfill.io.ids import spelled
from graphfill.io.options import how_to_set
from graphfill.plots.geometry import Geometry
from graphfill.plots.layers import GAP, Fact, Layer, Look, Scene, legend_of
from graphfill.plots.style import BLACK, CHOSEN

_MOST_RANKS = 1000
_PIXELS = 4 / 3  # In a point.
_MARKERS = {"triangle": "inverted_triangle"}


def map_page(scene: Scene, view: str, basemap: str | None = None) -> str:
    """`view` is the one that the page opens with."""
    wheel = models.WheelZoomTool(zoom_on_axis=False, speed=1 / 400)
    # The page frames the map once it knows its size. Until then, no far tiles should be fetched.
    margin = np.ptp(scene.geometry.bounds, axis=0).max() / 2
    west, south = scene.geometry.bounds.mean(axis=0) - margin
    plot = figure(
        sizing_mode="stretch_both",
        x_range=models.Range1d(west, west + 2 * margin),
        y_range=models.Range1d(south, south + 2 * margin),
        x_axis_type=None,
        y_axis_type=None,
        tools=[models.PanTool(), wheel],
        active_scroll=wheel,
        toolbar_location=None,
        outline_line_color=None,
        min_border=0,
        lod_threshold=None,
        name="map",
    )
    tiles, credit = ("", "") if basemap is None else _tiles(basemap, scene.geometry)
    if tiles:
        plot.add_tile(models.WMTSTileSource(url=tiles), alpha=0.6)
    arguments = {"plot": plot, **_renderers(plot), "scene": _as_data(scene), "firstView": view}
    script = models.CustomJS(args=arguments, code=_asset("page.js"), module=False)
    document = Document()
    document.add_root(plot)
    document.js_on_event("document_ready", script)
    return file_html(
        document,
        INLINE,
        scene.title,
        template=Environment(autoescape=True).from_string(_asset("page.html.j2")),
        template_variables={"scene": scene, "credit": credit, "tile_server": _origin(tiles)},
        suppress_callback_warning=True,
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _renderers(plot: Any) -> dict[str, Any]:
    """Bottom first. They start empty, and the page fills them with what is in view."""

    def empty(glyph: str, columns: str, **style: Any) -> Any:
        names = columns.split()
        source = models.ColumnDataSource({name: [] for name in names})
        return getattr(plot, glyph)(**{name: name for name in names}, **style, source=source)

    return {
        "lines": empty("multi_line", "xs ys line_color line_width", line_join="bevel"),
        "dashes": empty("multi_line", "xs ys line_color line_width", line_dash=[4, 4]),
        "markers": empty("scatter", "x y marker size angle fill_color line_color line_width"),
        "labels": empty(
            "text",
            "x y text text_color background_fill_color text_align x_offset y_offset",
            text_baseline="middle",
            text_font_size="11px",
            text_font_style="bold",
            border_radius=3,
        ),
        "snapshot": empty("image_rgba", "image x y dw dh", origin="top_left"),
    }


def _as_data(scene: Scene) -> dict[str, Any]:
    geometry = scene.geometry
    origin = geometry.bounds.mean(axis=0)  # Near it, 32 bits are precise enough.
    return {
        "origin": origin.tolist(),
        "extent": np.ptp(geometry.bounds, axis=0).tolist(),
        "metres": geometry.metres,
        "isMap": geometry.is_map,
        "nodes": _flat(geometry.nodes - origin),
        "edges": _flat(geometry.places("edges") - origin),
        "points": _flat(geometry.points - origin),
        "sideways": _flat(geometry.sideways),
        "starts": geometry.starts.astype(np.int32),
        "pen": geometry.pen,
        "gap": _PIXELS * GAP,
        "views": [
            {"name": name, **_layer(view), "keys": _looks(legend_of([view, *scene.marks]))}
            for name, view in scene.views.items()
        ],
        "marks": [_layer(layer) for layer in scene.marks],
        "subject": scene.subject,
        "facts": [_fact(fact) for fact in scene.facts],
        "ranked": list(scene.ranked[:_MOST_RANKS]),
        "badge": _looks([Look("", CHOSEN, 14, "circle", "white")])[0],
        "ink": BLACK,
        "nodeNames": list(scene.node_names),
        "periods": list(scene.periods),
        "direction": None if scene.direction is None else scene.direction.ravel(),
    }


def _flat(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.float32).ravel()


def _looks(looks: Any) -> list[dict[str, Any]]:
    return [
        look._asdict()
        | {"size": _PIXELS * look.size, "marker": _MARKERS.get(look.marker, look.marker)}
        | {"colour": None if look.colour == "none" else look.colour}
        for look in looks
    ]


def _layer(layer: Layer) -> dict[str, Any]:
    look = layer.look.astype(np.int8).ravel()
    return {"on": layer.on, "title": layer.title, "looks": _looks(layer.looks), "look": look}


def _fact(fact: Fact) -> dict[str, Any]:
    values, words = fact.values, fact.words
    if isinstance(values, pd.Index):
        values, words = spelled(values).factorize()
    upper = None if fact.upper is None else _flat(fact.upper)
    return fact._asdict() | {"values": _flat(values), "upper": upper, "words": list(words)}


def _tiles(basemap: str, geometry: Geometry) -> tuple[str, str]:
    """The address of the tiles, and the credit that their provider asks for."""
    if not geometry.is_mercator:
        raise InputError(
            "A base map needs to know where on Earth the network lies. Give coordinates, and name "
            f"their system with {how_to_set('crs')}."
        )
    if _origin(basemap) and all(f"{{{axis}}}" in basemap.lower() for axis in "xyz"):
        return basemap, ""
    try:
        provider = providers.query_name(basemap)
        return provider.build_url(), provider.attribution
    except ValueError:
        raise InputError(
            f"{basemap!r} is no base map that is free of a key. Give a provider's name, such as "
            "CartoDB.Positron, or a web address with {z}, {x} and {y} in it."
        ) from None


def _origin(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}" if parts.scheme in ("http", "https") else ""
