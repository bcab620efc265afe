"""A figure that needs no pyplot, yet shows itself in a notebook."""

from io import BytesIO

from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from graphfill.plots.style import house_style


class Canvas(Figure):
    @house_style()
    def draw(self, renderer: RendererBase) -> None:
        super().draw(renderer)

    @house_style()
    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=100)
        return picture.getvalue()
