"""The true risk under each flattening, against its estimates by CV and IWCV."""

from collections.abc import Iterator

import numpy as np

from nsl.report.study import ORACLE, StudyResults
from nsl.report.style import INK, Plot, method_colour, new_panels


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw each setting that has an oracle, whose risks on the test rows are the true ones."""
    settings = [setting for setting in results.settings if (setting, ORACLE) in results.arrays]
    if not settings:
        return
    in_percent = results.info.measure == "error_percent"
    figure, axes = new_panels(len(settings), 2.9, most_columns=5, sharex=True, sharey=True)
    for ax, setting in zip(axes, settings, strict=True):
        flattenings = results.arrays[setting, ORACLE]["flattenings"]
        for method, label in ((ORACLE, "True risk"), ("cv", "CV"), ("iwcv", "IWCV")):
            risks = results.arrays.get((setting, method), {}).get("risk")
            if risks is None or risks.shape[1] != len(flattenings):
                continue
            risks = risks * (100 if in_percent else 1)
            colour = INK if method == ORACLE else method_colour(results, method)
            dashes = "solid" if method == ORACLE else "dashed"
            quartiles = np.quantile(risks, [0.25, 0.75], axis=0)
            ax.fill_between(flattenings, *quartiles, color=colour, alpha=0.12, lw=0)
            ax.plot(flattenings, risks.mean(axis=0), color=colour, label=label, ls=dashes)
        ax.set(title=setting, xlabel="Flattening")
    axes[0].set_ylabel("Error (%)" if in_percent else "Mean squared error")
    axes[0].set_ylim(bottom=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    yield Plot(
        "risks",
        figure,
        "The risk on target test rows, and its estimates from the training rows alone. Lines are "
        "means over the trials; bands hold the middle half of them.",
    )
