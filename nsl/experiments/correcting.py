"""What the methods with correcting functions, SVM+ and SVM+MTL, have in common."""

from typing import Literal

from nsl.experiments.kernel_method import KernelGrid, KernelMethod
from nsl.experiments.tuning import Gammas, Positives


class CorrectingGrid(KernelGrid):
    correcting_penalty: Positives | None = None
    correcting_gamma: Gammas | None = None


class CorrectingMethod(KernelMethod):
    """A kernel machine with a second kernel, that of its correcting functions."""

    correcting_kernel: Literal["linear", "poly", "rbf"] = "rbf"
    grid: CorrectingGrid | None = None
