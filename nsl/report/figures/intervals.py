"""Each method's mean error with its interval, its single trials and the published figure."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from nsl.report.published import published_figures
from nsl.report.statistics import Summary, main_summaries, settings_as_trials
from nsl.report.study import StudyResults
from nsl.report.style import INK, Plot, method_colour, new_panels
from nsl.report.units import Unit

_MOST_DOTS = 60


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw a panel for each setting, or one for their average."""
    info, summaries, methods = results.info, main_summaries(results), results.methods
    rows = settings_as_trials(results) if info.average else results.rows
    published = published_figures(info.name)
    figure, axes = new_panels(len(summaries), 0.85 + 0.3 * len(methods), sharey=True)
    has_published = False
    for ax, (setting, in_setting) in zip(axes, summaries.items(), strict=True):
        for summary in in_setting:
            level = methods.index(summary.method)
            errors = rows["error"][
                (rows["setting"] == setting) & (rows["method"] == summary.method)
            ]
            _draw_method(ax, level, summary, errors, method_colour(results, summary.method))
            if figures := published.get((setting, summary.method)):
                ax.plot(float(figures.mean), level, "D", color=INK, markerfacecolor="white")
                has_published = True
        ax.set_yticks(range(len(methods)), [info.label(method) for method in methods], color=INK)
        ax.set(ylim=(len(methods) - 0.4, -0.6), xlabel=Unit(results).heading)
        ax.set_title(setting if len(summaries) > 1 else "")
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        ax.grid(axis="x")

    caption = f"Mean errors with 95% intervals. Small dots are single {info.trial_noun}s"
    if rows["trial"].nunique() > _MOST_DOTS:
        caption += f", the first {_MOST_DOTS}"
    yield Plot("intervals", figure, caption + "; diamonds are published" * has_published + ".")


def _draw_method(ax: Axes, level: int, summary: Summary, errors: pd.Series, colour: str) -> None:
    dots = errors.to_numpy()[:_MOST_DOTS]
    # Steps of the golden ratio spread the dots evenly, with no random numbers.
    offsets = 0.5 * ((np.arange(len(dots)) * 0.618) % 1 - 0.5)
    ax.scatter(dots, level + offsets, s=9, color=colour, alpha=0.3, linewidths=0)
    error = summary.error
    ax.plot([np.maximum(error.low, 0), error.high], [level, level], color=colour, linewidth=2)
    ax.plot(error.mean, level, "o", color=colour, markersize=7, markeredgecolor="white")
