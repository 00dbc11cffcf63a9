"""The papers' figures, as SVG. No text of a user's is drawn."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wolfcast.jobs.compare_request import CONTROL
from wolfcast_worker.comparison.dataset import Dataset
from wolfcast_worker.comparison.summary import Entry

STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "wolfcast",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}
_WIDTH = 10
_GREY = "#6b717c"
_COLOURS = [f"C{number}" for number in (0, 1, 2, 3, 4, 5, 6, 9, 8)]
_MOST_POINTS = 4000
_MOST_DAYS = 400


def colours(algorithms: Sequence[str]) -> dict[str, str]:
    """A colour for each algorithm, the same in every figure."""
    chosen = {name: _COLOURS[number % len(_COLOURS)] for number, name in enumerate(algorithms)}
    return chosen | {CONTROL: _GREY}


def svg(figure: Figure) -> str:
    """The figure as an element of a page."""
    text = io.StringIO()
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(text, format="svg", dpi=110, metadata=metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]


def errors(entries: Sequence[Entry], colour: Mapping[str, str]) -> Figure:
    """Each algorithm's mean RMSE as a bar, and each of its runs as a dot."""
    figure = Figure((_WIDTH, 0.6 + 0.28 * len(entries)), layout="constrained")
    axes = figure.subplots()
    for row, entry in enumerate(entries):
        values = [run.scores["rmse"] for run in entry.runs]
        axes.barh(row, np.mean(values), 0.65, color=colour[entry.algorithm], alpha=0.55)
        axes.plot(values, [row] * len(values), "o", color="black", markersize=2.5)
    axes.set_yticks(range(len(entries)), [entry.algorithm for entry in entries])
    axes.set(xlabel="RMSE (µg/m³)", ylim=(len(entries) - 0.5, -0.5))
    return figure


def convergence(entries: Sequence[Entry], colour: Mapping[str, str]) -> Figure | None:
    """The best fitness after each iteration, averaged over runs, by the rows it is scored on."""
    families: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.runs[0].search.curve:
            families.setdefault(entry.runs[0].search.curve_rows, []).append(entry)
    if not families:
        return None
    figure, panels = _grid(len(families), columns=min(len(families), 3), height=3)
    for axes, (rows, family) in zip(panels, families.items(), strict=True):
        for entry in family:
            curve = entry.mean_curve()
            steps = np.arange(1, curve.size + 1)
            marker = "." if curve.size < 10 else None
            axes.plot(
                steps, curve, color=colour[entry.algorithm], label=entry.algorithm, marker=marker
            )
        axes.set(xlabel="Iteration", ylabel=f"RMSE on {rows} rows (µg/m³)")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def packs(entries: Sequence[Entry]) -> Figure | None:
    """Where each search's candidates stood at iterations 1, 2, 4 and so on, in its first run."""
    shown = [entry for entry in entries if len(entry.runs[0].search.axes) > 1]
    if not shown:
        return None
    figure, panels = _grid(len(shown), columns=min(max(len(shown), 3), 5), height=2.3)
    alike: dict[tuple[str, str], Axes] = {}
    for axes, entry in zip(panels, shown, strict=True):
        search = entry.runs[0].search
        # The paper draws the two layers' nodes; their number says less.
        first = int(search.axes[0] == "layers" and len(search.axes) > 2)
        x_name, y_name = (name.replace("_", " ") for name in search.axes[first : first + 2])
        positions = np.array([iteration["positions"] for iteration in search.pack])
        elapsed = np.linspace(0, 1, len(positions)).repeat(positions.shape[1])
        x, y = positions[..., first : first + 2].reshape(-1, 2).T
        dots = axes.scatter(x, y, 12, elapsed, cmap="viridis_r", vmin=0, vmax=1, rasterized=True)
        axes.set(title=entry.algorithm, xlabel=x_name, ylabel=y_name)
        if (model := alike.setdefault((x_name, y_name), axes)) is not axes:
            axes.sharex(model)
            axes.sharey(model)
    for axes in alike.values():
        for (low, high), scale in [
            (axes.dataLim.intervalx, axes.set_xscale),
            (axes.dataLim.intervaly, axes.set_yscale),
        ]:
            if 0 < 20 * low < high:
                scale("log")
        axes.autoscale()
    bar = figure.colorbar(dots, ax=figure.axes, ticks=[0, 1], fraction=0.02, pad=0.02)
    bar.set_ticklabels(["first\niteration", "last"])
    return figure


def scatter(entries: Sequence[Entry], data: Dataset, colour: Mapping[str, str]) -> Figure:
    """Observed against predicted, with the line of equality and the fitted line."""
    figure, panels = _grid(len(entries), columns=min(max(len(entries), 3), 4), height=2.6)
    top = 1.04 * max(float(data.y[entries[0].pooled[0]].max()), 1)
    for axes, entry in zip(panels, entries, strict=True):
        rows, modelled = entry.pooled
        step = math.ceil(rows.size / _MOST_POINTS)
        size = 8 if rows.size > 200 else 20
        dots = {"color": colour[entry.algorithm], "linewidths": 0, "rasterized": True}
        axes.scatter(modelled[::step], data.y[rows[::step]], size, alpha=0.5, **dots)  # type: ignore[arg-type]
        axes.axline((0, 0), slope=1, color=_GREY, linewidth=0.8, linestyle="--")
        line = entry.pooled_scores
        if line["slope"] is not None and line["r2"] is not None:
            axes.axline((0, line["intercept"]), slope=line["slope"], color="black", linewidth=1)
            label = f"y = {line['slope']:.2f}x {line['intercept']:+.1f}\nR² = {line['r2']:.3f}"
            label = label.replace(" +", " + ").replace("x -", "x − ").replace("-", "−")
            axes.text(0.97, 0.04, label, transform=axes.transAxes, ha="right")
        axes.set(title=entry.algorithm, xlim=(0, top), ylim=(0, top))
    figure.supxlabel("Predicted (µg/m³)", fontsize=9)
    figure.supylabel("Observed (µg/m³)", fontsize=9)
    return figure


def series(entries: Sequence[Entry], data: Dataset, colour: Mapping[str, str]) -> Figure:
    """The last test days in order, each as the mean over its test stations."""
    figure, panels = _grid(len(entries), columns=min(len(entries), 2), height=1.6, share=True)
    for axes, entry in zip(panels, entries, strict=True):
        rows, modelled = entry.pooled
        dates, day, counts = np.unique(data.dates[rows], return_inverse=True, return_counts=True)
        marker = "." if dates.size < 100 else None
        observed, predicted = (
            (np.bincount(day, values) / counts)[-_MOST_DAYS:] for values in (data.y[rows], modelled)
        )
        dates = dates[-_MOST_DAYS:]
        axes.fill_between(dates, observed, color="#c9cdd4", linewidth=0.5)
        axes.plot(dates, predicted, color=colour[entry.algorithm], linewidth=0.9, marker=marker)
        axes.set_title(entry.algorithm)
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))  # type: ignore[no-untyped-call]
    figure.supylabel("µg/m³", fontsize=9)
    return figure


def seasons(entries: Sequence[Entry], data: Dataset, colour: Mapping[str, str]) -> Figure:
    """The spread of observed values in each season, and each algorithm's mean prediction."""
    figure = Figure((_WIDTH, 3), layout="constrained")
    axes = figure.subplots()
    rows = entries[0].pooled[0]
    names = list(entries[0].seasons)
    observed = [data.y[rows[data.seasons[rows] == name]] for name in names]
    mean = {"marker": "_", "markersize": 22, "markeredgewidth": 2, "markeredgecolor": "black"}
    axes.boxplot(
        observed,
        positions=np.arange(len(names)) - 0.3,
        widths=0.14,
        showfliers=False,
        showmeans=True,
        meanprops=mean,
        medianprops={"color": _GREY},
    )
    for entry, offset in zip(entries, np.linspace(-0.12, 0.3, len(entries)), strict=True):
        means = [entry.seasons.get(name, {}).get("predicted", np.nan) for name in names]
        places = np.arange(len(names)) + offset
        axes.plot(places, means, "o", color=colour[entry.algorithm], label=entry.algorithm)
    axes.set_xticks(range(len(names)), [name.title() for name in names])
    axes.set(ylabel="µg/m³", xlim=(-0.6, len(names) - 0.5))
    figure.legend(loc="outside right upper")
    return figure


def _grid(
    count: int, columns: int, height: float, share: bool = False
) -> tuple[Figure, Iterator[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH, 0.2 + height * rows), layout="constrained")
    first = figure.add_subplot(rows, columns, 1)
    rest = [
        figure.add_subplot(rows, columns, place, sharey=first if share else None)
        for place in range(2, count + 1)
    ]
    return figure, iter([first, *rest])
