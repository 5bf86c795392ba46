"""Charts of data and of training runs."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mlp_course._shared.types import Array
from mlp_course.loop import History
from mlp_course.plots.style import BLUE, COLOURS, INK, ORANGE, WIDTH, colours_for, panels, tint
from mlp_course.plots.text import literally


def label_metric(ax: Axes, metric: str) -> None:
    ax.set_ylabel(metric.replace("val_", "validation ").replace("train_", "training "))
    if metric.endswith("accuracy"):
        ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(lambda value, _: f"{round(100 * value, 2):g}%")


def label_epochs(ax: Axes, metric: str) -> None:
    ax.set_xlabel("epoch")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    label_metric(ax, metric)


def curves(history: History, axes: Sequence[Axes] | None = None) -> None:
    """Loss and, for a classifier, accuracy by epoch, on training and validation data."""
    metrics = ["loss", "accuracy"] if history.train_accuracy else ["loss"]
    axes = panels(len(metrics), squeeze=False)[0] if axes is None else axes
    for ax, metric in zip(axes, metrics):
        for split, label, shade in (("train", "training", BLUE), ("val", "validation", ORANGE)):
            if values := getattr(history, f"{split}_{metric}"):
                ax.plot(range(1, len(values) + 1), values, ".-", color=shade, label=label)
        label_epochs(ax, metric)
    axes[0].legend()


def confusion(counts: Array, classes: Sequence[str], ax: Axes | None = None) -> None:
    """A confusion matrix. Only mistakes are shaded, so that the diagonal does not drown them."""
    ax = ax or panels(height=4.6)
    mistakes = counts * (1 - np.eye(len(counts)))
    ax.imshow(mistakes, cmap="Oranges", vmin=0, vmax=max(1, 1.6 * mistakes.max()), aspect="auto")
    ax.set(xlabel="predicted class", ylabel="true class")
    if len(classes) > 20:  # too many to label
        return
    names = [name if name == str(i) else f"{name[:24]} ({i})" for i, name in enumerate(classes)]
    ax.set_xticks(range(len(classes)))
    ax.set_yticks(range(len(classes)), names, **literally(names))
    for (i, j), value in np.ndenumerate(counts):
        ax.text(j, i, str(value or ""), ha="center", va="center", size=9)


def predictions(y: Array, predicted: Array, name: str, ax: Axes | None = None) -> None:
    """Predicted against true values of the quantity `name`, for up to 2,000 examples."""
    ax, step = ax or panels(height=3.6), 1 + len(y) // 2000
    ax.axline((y[0], y[0]), slope=1, color=INK, linewidth=0.8)
    ax.plot(y[::step], predicted[::step], ".", color=BLUE, alpha=0.6)
    ax.set_xlabel(f"true {name}", **literally([name]))
    ax.set_ylabel(f"predicted {name}", **literally([name]))


def decision_regions(ax: Axes, predict: Callable[[Array], Array], x: Array, y: Array) -> None:
    """Shade the plane by the class that `predict` gives, under the points `x` with labels `y`."""
    margin = 0.15 * np.ptp(x, axis=0)
    u, v = np.meshgrid(*np.linspace(x.min(axis=0) - margin, x.max(axis=0) + margin, 250).T)
    classes = np.asarray(predict(np.column_stack([u.ravel(), v.ravel()]))).astype(int)
    shades = np.array([tint(shade, 0.25) for shade in COLOURS])[classes % len(COLOURS)]
    extent = (u.min(), u.max(), v.min(), v.max())
    ax.imshow(shades.reshape(*u.shape, 3), extent=extent, origin="lower")
    for label in np.unique(y).astype(int):
        shade, marker = COLOURS[label % len(COLOURS)], "o^sDv"[label % 5]
        x1, x2 = x[y == label].T
        ax.scatter(x1, x2, s=9 if len(x) > 20 else 80, c=shade, marker=marker, linewidths=0)
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def images(
    pictures: Array, titles: Sequence[object] = (), columns: int = 8, signed: bool = False
) -> None:
    """A grid of images, dark on light. With `signed`, red is positive and blue is negative."""
    rows = math.ceil(len(pictures) / columns)
    height = rows * (WIDTH / columns + (0.25 if len(titles) else 0))
    axes = panels(columns, rows, height, squeeze=False).ravel()
    for ax in axes:
        ax.set_axis_off()
    for ax, picture in zip(axes, np.asarray(pictures)):
        if signed:
            ax.imshow(picture, cmap="RdBu_r", vmin=-abs(picture).max(), vmax=abs(picture).max())
        else:
            ax.imshow(picture, cmap="gray_r")
    for ax, title in zip(axes, titles):
        ax.set_title(str(title), fontsize=10, pad=2, **literally([title]))


def histograms(rows: Mapping[str, Mapping[str, Array]], xlabel: str) -> None:
    """One row of histograms per method and one column per layer, each on its own scale."""
    width = len(next(iter(rows.values())))
    axes = panels(width, len(rows), 0.5 + 1.15 * len(rows), squeeze=False)
    for line, (method, layers), shade in zip(axes, rows.items(), colours_for(list(rows))):
        line[0].set_ylabel(method)
        for ax, top, (layer, values) in zip(line, axes[0], layers.items()):
            reach = float(f"{np.quantile(np.abs(values), 0.995):.1g}") or 1.0
            ax.hist(values.ravel(), bins=41, range=(-1.2 * reach, 1.2 * reach), color=shade)
            ax.set_xticks([0, reach], ["0", f"{reach:.3g}"])
            ax.set_yticks([])
            ax.spines["left"].set_visible(False)
            top.set_title(layer)
    axes[0, 0].figure.supxlabel(xlabel, fontsize=11)


def paths(
    ax: Axes,
    loss: Callable[[Array], Array],
    routes: Mapping[str, Array],
    limits: tuple[float, float, float, float],
) -> None:
    """Contours of `loss` over two weights, with the route, shape (steps, 2), of each method.

    `loss` takes an array whose first axis holds the two weights. `limits` is (left, right,
    bottom, top).
    """
    u, v = np.meshgrid(np.linspace(*limits[:2], 200), np.linspace(*limits[2:], 200))
    height = loss(np.array([u, v]))
    levels = height.min() + np.ptp(height) * np.linspace(0.03, 1, 12) ** 2
    ax.contour(u, v, height, levels, colors="#CCCCCC", linewidths=0.8)
    for (name, route), shade in zip(routes.items(), colours_for(list(routes))):
        ax.plot(*np.transpose(route), ".-", color=shade, label=name, linewidth=1.1, markersize=4)
        ax.plot(*route[0], "o", color=INK, markersize=4)
    ax.set(xlim=limits[:2], ylim=limits[2:], xlabel="$w_1$", ylabel="$w_2$")
