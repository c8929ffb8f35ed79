"""Draw with matplotlib in the product's style, and turn the result into SVG for the page."""

import hashlib
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from swaylab_analysis.report.palette import BORDER, INK, MUTED, Look

_STYLE = {
    # Text stays text: the browser sets it, and a dollar sign in a name is not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "swaylab",
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": BORDER,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": BORDER,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
}
_TAG = re.compile(r"<[^>]+>")
_ID_OR_REFERENCE = re.compile(r'( id="|href="#|url\(#)')
_NOT_FOR_INLINE_USE = re.compile(r"<!--.*?-->|<style.*?</style>|<metadata.*?</metadata>", re.DOTALL)


@contextmanager
def canvas(
    width: float, height: float, *, left: float = 0.5, bottom: float = 0.45
) -> Iterator[Axes]:
    """Axes in the report's style; call `to_svg` inside the block. Sizes are in inches.

    A width near 3.5 keeps the text legible on a phone. The margins are given rather than computed,
    because automatic layout would draw every figure twice.
    """
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(width, height))
        right = 0.15
        top = 0.1
        size = ((width - left - right) / width, (height - bottom - top) / height)
        yield figure.add_axes((left / width, bottom / height, *size))


def to_svg(axes: Axes, description: str) -> Markup:
    """The axes' figure as an inline SVG element. Screen readers read out the description."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", transparent=True, metadata={"Date": None})
    drawing = _NOT_FOR_INLINE_USE.sub("", buffer.getvalue().partition("<svg")[2].partition(">")[2])
    width, height = figure.get_size_inches() * 72
    opening = Markup('<svg class="drawing" viewBox="0 0 {:g} {:g}" role="img" aria-label="{}">')
    return opening.format(width, height, description) + Markup(_with_own_ids(drawing, description))


@cache
def swatch(look: Look) -> Markup:
    """The series' marker on a short line, for a key."""
    marker = MarkerStyle(look.marker)
    to_pixels = marker.get_transform() + Affine2D().scale(9, -9)
    outline = np.asarray(marker.get_path().to_polygons(to_pixels)[0])
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in outline)
    return Markup(
        '<svg class="swatch" viewBox="-12 -7 24 14" aria-hidden="true">'
        '<path d="M-12 0H12" stroke="{0}" stroke-width="2"/><polygon points="{1}" fill="{0}"/>'
        "</svg>"
    ).format(look.colour, points)


def _with_own_ids(drawing: str, description: str) -> str:
    """Every figure numbers its parts from 1, but inline they all share one document."""
    prefix = hashlib.sha256((description + drawing).encode()).hexdigest()[:8]
    return _TAG.sub(lambda tag: _ID_OR_REFERENCE.sub(rf"\g<1>f{prefix}-", tag[0]), drawing)
