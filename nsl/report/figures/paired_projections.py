"""Histograms of projections of each pool, under the plain SVM and the method that used it."""

from collections.abc import Iterator

from nsl.report.projections import draw_projections
from nsl.report.study import StudyResults
from nsl.report.style import Plot, new_figure


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw the first and the last setting, with a row of two panels for each method."""
    info = results.info
    for setting in dict.fromkeys([results.settings[0], results.settings[-1]]):
        exported = {method: results.arrays.get((setting, method), {}) for method in results.methods}
        methods = [method for method in exported if "base_pool_decision" in exported[method]]
        if not methods:
            continue
        figure, axes = new_figure(len(methods), 2, 0.3 + 2.1 * len(methods), sharex=True)
        for method, (before, after) in zip(methods, axes, strict=True):
            arrays = exported[method]
            y = arrays["y"]
            plain = exported[info.baseline]["decision"]
            draw_projections(before, plain, y, arrays["base_pool_decision"])
            draw_projections(after, arrays["decision"], y, arrays["pool_decision"])
            before.set_title(f"{info.label(info.baseline)}, shown the same pool")
            after.set_title(info.label(method))
        for ax in axes[:-1].flat:
            ax.set_xlabel("")
        yield Plot(
            f"projections_{setting}",
            figure,
            f"Histograms of projections in the first trial of {setting}. Filled: the training "
            "rows by class. Outline: the pool, which the model on the right was trained with and "
            "the one on the left was not.",
        )
