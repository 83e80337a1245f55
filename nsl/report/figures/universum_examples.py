"""Rows of each Universum, as pictures. Only digits export an ``image_shape``; faces never do."""

from collections.abc import Iterator

import numpy as np

from nsl.report.study import StudyResults
from nsl.report.style import Plot, new_figure


def draw(results: StudyResults) -> Iterator[Plot]:
    """Draw a strip of examples for each Universum of the first setting."""
    setting = results.settings[0]
    shape = results.arrays.get((setting, ""), {}).get("image_shape")
    exported = {method: results.arrays.get((setting, method), {}) for method in results.methods}
    examples = {method: a["examples"] for method, a in exported.items() if "examples" in a}
    if shape is None or not examples:
        return
    figure, axes = new_figure(rows=len(examples), height=1.1 * len(examples))
    gap = max(1, shape[1] // 8)
    for ax, (method, rows) in zip(axes.flat, examples.items(), strict=True):
        images = np.pad(rows.reshape(-1, *shape), ((0, 0), (0, 0), (0, gap)))
        ax.imshow(np.hstack(list(images)), cmap="Greys", vmin=0, vmax=1, interpolation="nearest")
        ax.set(title=results.info.label(method), anchor="W")
        ax.set_axis_off()
    yield Plot("universum_examples", figure, f"Universum rows from the first trial of {setting}.")
