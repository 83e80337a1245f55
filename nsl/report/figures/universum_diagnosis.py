"""Each diagnosis figure of each Universum, against the gain that was then measured."""

from collections.abc import Iterator

from matplotlib.lines import Line2D

from nsl.report.statistics import summarise
from nsl.report.study import StudyResults
from nsl.report.style import MUTED, Plot, method_colour, new_panels

_MARKERS = "osD^vP*X"


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw a panel for each figure that varies, with a point for each setting and Universum."""
    info = results.info
    markers = {name: _MARKERS[i % len(_MARKERS)] for i, name in enumerate(results.settings)}
    points = [
        (setting, summary, summary.difference)
        for setting, summaries in summarise(results).items()
        for summary in summaries
        if summary.difference and summary.extras
    ]
    names = [name for name in results.extras if len({s.extras[name] for _, s, _ in points}) > 1]
    if not names:
        return
    figure, axes = new_panels(len(names), row_height=2.8, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        ax.axhline(0, color=MUTED, linewidth=0.7)
        for setting, summary, difference in points:
            ax.errorbar(
                summary.extras[name],
                -difference.mean,
                difference.margin(),
                marker=markers[setting],
                color=method_colour(results, summary.method),
                elinewidth=0.7,
            )
        ax.set_xlabel(name.replace("_", " ").capitalize())
        ax.margins(x=0.12)
    axes[0].set_ylabel(f"Gain over {info.label(info.baseline)} (points)")

    methods = dict.fromkeys(summary.method for _, summary, _ in points)
    keys = [Line2D([], [], color=method_colour(results, m), label=info.label(m)) for m in methods]
    if len(markers) > 1:
        keys += [Line2D([], [], color=MUTED, marker=m, ls="", label=s) for s, m in markers.items()]
    figure.legend(handles=keys, loc="outside upper left", ncols=8, columnspacing=1.2)
    yield Plot(
        "universum_diagnosis",
        figure,
        "Does the plain SVM foretell the gain? Each point is one Universum in one setting: its "
        "diagnosis, averaged over the trials, against the fall in error and its 95% interval.",
    )
