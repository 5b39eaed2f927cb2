"""Plots, as SVG."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from engine.lns.metrics import Contest, curves

_TITLES = "Primal gap, %", "Instances with a gap below 1%, %", "Instances where it is best, %"


def losses(history: list[dict[str, float]]) -> bytes:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    for key, label in (("loss", "training"), ("validation_loss", "validation")):
        axes.plot(range(1, len(history) + 1), [entry[key] for entry in history], ".-", label=label)
    axes.set(xlabel="Epoch", ylabel="Loss")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return _svg(figure)


def anytime(contests: Sequence[Contest], seconds: float) -> bytes:
    figure, times = Figure(figsize=(12, 3.5), layout="constrained"), np.linspace(0, seconds, 400)
    panels = figure.subplots(1, 3)
    for axes, title, table in zip(panels, _TITLES, curves(contests, times).values(), strict=True):
        axes.plot(times, table.T)
        axes.set(xlabel="Seconds", title=title)
    panels[0].set_yscale("symlog", linthresh=0.1)
    panels[0].legend(panels[0].lines, list(contests[0].traces))
    return _svg(figure)


def _svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Creator": None, "Date": None})
    return buffer.getvalue()
