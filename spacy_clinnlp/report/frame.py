"""The frame of every page: one HTML file that escapes what it shows and can fetch nothing."""

from __future__ import annotations

import base64
import hashlib
import io
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from spacy_clinnlp import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TEMPLATES = Path(__file__).with_name("templates")

# These stay apart for colour-blind readers. On paper, line styles and markers tell series apart.
COLOURS = ("#1f5fa8", "#c2410c", "#0f766e", "#7e3fa3", "#a16207", "#5b6573")
_PLOT_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#9aa3af",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "clinnlp",  # The same input gives the same bytes.
    "text.parse_math": False,  # A user's label may hold dollar signs.
}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,.0f}".format
    environment.filters["percent"] = "{:.1%}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def read_assets(names: Sequence[str]) -> Markup:
    """Our own style sheets or scripts from the templates folder, joined."""
    return Markup("\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names))


def render_fragment(template: str, **values: Any) -> str:
    """Fill a template of the templates folder. Every value is escaped, unless it is `Markup`."""
    return _environment().get_template(template).render(values)


def render_page(
    template: str, *, title: str, styles: Sequence[str] = (), scripts: Sequence[str] = (), **values: Any
) -> str:
    """Fill a template that extends `base.html`, with the named style sheets and scripts inside it.

    The page's policy admits those by their hashes, and nothing else: no `style` attribute, no event
    handler and no address.
    """
    style, script = read_assets(["base.css", *styles]), read_assets(scripts)
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash_source(style)}; "
        f"script-src {_hash_source(script)}; base-uri 'none'; form-action 'none'"
    )
    frame = {"title": title, "style": style, "script": script, "policy": policy, "version": __version__}
    return render_fragment(template, **frame, **values)


def _hash_source(content: str) -> str:
    digest = base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
    return f"'sha256-{digest}'" if content else "'none'"


def plot(draw: Callable[[Axes], object], description: str, size: tuple[float, float] = (5.4, 3.4)) -> Markup:
    """The plot that `draw` makes on fresh axes, as an image inside the page.

    `description` is read out in its place, and `size` is in inches. pyplot's state is left alone.
    """
    from matplotlib import style, ticker
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    series = cycler(color=COLOURS, linestyle=["-", "--", "-.", ":", "-", "--"])
    image = io.BytesIO()
    with style.context(["default", _PLOT_STYLE, {"axes.prop_cycle": series}]), warnings.catch_warnings():
        # The browser draws the text with its own fonts, and this warning would quote the text.
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        figure = Figure(figsize=size, layout="constrained")
        axes = figure.add_subplot()
        draw(axes)
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log":  # Its own labels are written as mathematics.
                axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
                axis.set_minor_formatter(ticker.NullFormatter())
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    source = base64.b64encode(image.getvalue()).decode()
    return Markup('<img class="plot" alt="{}" src="data:image/svg+xml;base64,{}">').format(
        description, source
    )
