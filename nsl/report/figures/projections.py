"""Histograms of projections, for methods that export their decision values."""

from collections.abc import Iterator

from nsl.report.projections import draw_projections
from nsl.report.study import StudyResults
from nsl.report.style import Plot, new_panels

_POOL = "pool_decision"


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw a panel for each method and pool, in the first setting that exports ``decision``."""
    exported = {key: arrays for key, arrays in results.arrays.items() if "decision" in arrays}
    if not exported:
        return
    setting = min((setting for setting, _ in exported), key=results.settings.index)
    panels = [
        (method, arrays, pool)
        for method in results.methods
        if (arrays := exported.get((setting, method)))
        for pool in [name for name in arrays if name.startswith(_POOL)] or [_POOL]
    ]
    figure, axes = new_panels(len(panels), row_height=2.3)
    for ax, (method, arrays, pool) in zip(axes, panels, strict=True):
        pool_name = pool.removeprefix(_POOL).removeprefix("_") or "pool"
        draw_projections(ax, arrays["decision"], arrays["y"], arrays.get(pool), pool_name)
        ax.set_title(results.info.label(method))
    yield Plot(
        "projections",
        figure,
        f"Histograms of projections in the first trial of {setting}: the decision values of the "
        "training rows by class, and those of the pool as an outline.",
    )
