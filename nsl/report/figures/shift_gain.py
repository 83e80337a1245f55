"""What each method gains over the baseline, against how far the inputs have shifted."""

from collections.abc import Iterator

from nsl.report.study import StudyResults
from nsl.report.style import MUTED, Plot, method_colour, new_panels


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw one point for each setting, from the rows' column ``kl``."""
    baseline = results.info.baseline
    methods = [method for method in results.methods if method != baseline]
    if not methods or "kl" not in results.rows:
        return
    errors = results.rows.pivot_table("error", "setting", "method")
    divergence = results.rows.groupby("setting")["kl"].mean()
    figure, axes = new_panels(len(methods), 2.5, sharex=True, sharey=True)
    for ax, method in zip(axes, methods, strict=True):
        gains = errors[baseline] - errors[method]
        ax.axhline(0, color=MUTED, lw=0.7)
        ax.scatter(divergence, gains, s=22, color=method_colour(results, method), alpha=0.8, lw=0)
        ax.set_title(f"{results.info.label(method)}: {gains.mean():+.1f}")
    axes[0].set_xlim(left=0)
    figure.supxlabel("KL divergence from the training inputs to the test inputs", size=8.5, c=MUTED)
    figure.supylabel("Gain (points of error)", size=8.5, c=MUTED)
    yield Plot(
        "gain",
        figure,
        "Each dot is a setting, and each title gives the mean gain; above the line, the method "
        "beats the baseline. The divergence is between Gaussians fitted to the features, and is "
        "never used for fitting.",
    )
