"""The plots of the corpus page."""

from __future__ import annotations

import base64
import io
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from spacy_clinnlp.report.explore.counts import CountedReport, Phrase
from spacy_clinnlp.report.frame import COLOURS, plot
from spacy_clinnlp.report.verdicts import readable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The review page's colours. Dark, hatched and pale also differ on paper.
_STATUS_STYLES: dict[str, dict[str, Any]] = {
    "present": {"color": "#b42318"},
    "uncertain": {"color": "#fcd34d", "hatch": "/////"},
    "absent": {"color": "#bfe0da"},
}


def label_plot(labels: Mapping[str, Counter[str]]) -> Markup:
    def draw(axes: Axes) -> None:
        left = np.zeros(len(labels))
        for status, style in _STATUS_STYLES.items():
            counts = [statuses[status] for statuses in labels.values()]
            names = [readable(label) for label in labels]
            axes.barh(names, counts, left=left, label=status, edgecolor="#5b6573", linewidth=0.3, **style)
            left += counts
        axes.set(xlabel="Reports", ylim=(len(labels) - 0.4, -0.6), xlim=(0, left.max() * 1.03))
        axes.locator_params(axis="x", integer=True)
        axes.grid(axis="y", visible=False)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0.2)

    return plot(draw, "Reports with each label, by status", (5.4, 0.9 + 0.2 * len(labels)))


def length_plot(reports: Sequence[CountedReport], groups: Mapping[str, str]) -> Markup:
    lengths = np.array([report.length for report in reports])
    # One very long report must not squeeze all the others into the first bar.
    longest = int(np.percentile(lengths, 99, method="higher"))
    width = longest // int(np.clip(len(reports) ** 0.5, 5, 40)) + 1
    edges = np.arange(0, longest + width + 1, width).tolist()

    def draw(axes: Axes) -> None:
        lines = []
        for group in groups:
            own = [min(report.length, longest) for report in reports if report.group == group]
            counts = np.histogram(own, edges)[0]
            lines += axes.step([edges[0], *edges], [0, *counts, 0], where="post", linewidth=1.6)
        axes.set(xlabel="Words", ylabel="Reports", ylim=(0, None))
        axes.locator_params(integer=True)
        axes.legend(lines, list(groups.values()), ncols=1 + len(groups) // 7)

    return plot(draw, "Histogram of report lengths, by class")


def zipf_plot(words: Counter[str]) -> Markup:
    ranked = words.most_common()
    counts = np.array([count for _, count in ranked])
    ranks = np.arange(1, len(ranked) + 1)

    def draw(axes: Axes) -> None:
        axes.loglog(ranks, counts, label="this corpus")
        ideal = counts.sum() / (ranks * (1 / ranks).sum())
        axes.loglog(ranks, ideal, color=COLOURS[-1], linewidth=1, label="Zipf's law, 1 / rank")
        for rank in (rank for rank in (1, 3, 10, 30, 100, 300) if rank <= len(ranked)):
            word, count = ranked[rank - 1]
            axes.plot(rank, count, "o", color=COLOURS[0], markersize=3.5)
            axes.annotate(word[:20], (rank, count), xytext=(4, 4), textcoords="offset points")
        axes.set(
            xlabel="Rank of the word", ylabel="Times used", ylim=(0.7, max(counts[0], ideal[0], 10) * 1.8)
        )
        axes.legend(loc="upper right")

    return plot(draw, "Word counts against ranks, on logarithmic axes")


def word_cloud(terms: Counter[Phrase]) -> Markup:
    from matplotlib.font_manager import findfont
    from wordcloud import WordCloud

    top = terms.most_common(90)
    colours = {str(term).replace("\u2009", ""): "#7c8796" if term.denied else COLOURS[0] for term, _ in top}
    cloud = WordCloud(
        font_path=str(findfont("DejaVu Sans")),  # It ships with matplotlib.
        margin=6,
        width=530,
        height=330,
        scale=2,
        max_font_size=42,
        min_font_size=10,
        relative_scaling=0.9,
        prefer_horizontal=1,
        background_color="white",
        color_func=lambda word, **_: colours[word],
        random_state=0,
    ).generate_from_frequencies({word: count**0.5 for word, (_, count) in zip(colours, top, strict=True)})
    image = io.BytesIO()
    cloud.to_image().quantize(64).save(image, format="png")
    description = f"Word cloud. The largest: {', '.join(str(term) for term, _ in top[:10])}"
    tag = Markup('<img class="plot" width="530" alt="{}" src="data:image/png;base64,{}">')
    return tag.format(description, base64.b64encode(image.getvalue()).decode())


def term_map(words: Sequence[str], points: np.ndarray) -> Markup:
    """`words` come commonest first. One that would cover an earlier one moves up or down to a free line."""
    width, height, line = 11.2, 6.4, 0.15
    shares = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    inches = shares * (width - 1.4, height - 0.8) + (0.7, 0.4)

    def draw(axes: Axes) -> None:
        taken: list[tuple[float, float, float]] = []
        for rank, (word, (x, y)) in enumerate(zip(words, inches, strict=True)):
            reach = 0.04 + 0.036 * len(word)
            rivals = [level for middle, level, other in taken if abs(x - middle) < reach + other]
            levels = (y + side * step * line / 3 for step in itertools.count() for side in (1, -1))
            level = next(level for level in levels if all(abs(level - rival) >= line for rival in rivals))
            taken.append((x, level, reach))
            style: dict[str, Any] = {"color": COLOURS[0], "weight": "bold"} if rank < 25 else {}
            axes.text(x, level, word, ha="center", va="center", **style)
        axes.set(xlim=(0, width), ylim=(0, height))
        axes.set_axis_off()

    return plot(draw, "Map of the commonest terms, with similar ones close together", (width, height))
