"""What SVM+ and SVM+MTL share: correcting functions with a kernel of their own."""

from typing import Any, ClassVar

import numpy as np

from nsl._solver.kernel import Kernel
from nsl._solver.workspace import Workspace
from nsl._typing import Matrix
from nsl.svm.base import GAMMA, KERNEL, POSITIVE, KernelMachine, KernelName
from nsl.svm.examples import Fold
from nsl.svm.grids import gammas, spread


class CorrectingMachine(KernelMachine):
    """A kernel machine whose examples have a correcting space."""

    _parameter_constraints: ClassVar = KernelMachine._parameter_constraints | {
        "correcting_penalty": POSITIVE,
        "correcting_kernel": KERNEL,
        "correcting_gamma": GAMMA,
    }
    _path_params = (
        "correcting_kernel",
        "correcting_gamma",
        *KernelMachine._path_params,
        "correcting_penalty",
    )

    def __init__(
        self,
        C: float = 1.0,
        *,
        correcting_penalty: float = 1.0,
        correcting_kernel: KernelName = "rbf",
        correcting_gamma: float | str = "scale",
        kernel: KernelName = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = -1,
        class_weight: dict[Any, float] | str | None = None,
        cache_size: float = 200,
        solver: str = "auto",
    ) -> None:
        super().__init__(
            C,
            kernel=kernel,
            gamma=gamma,
            degree=degree,
            coef0=coef0,
            tol=tol,
            max_iter=max_iter,
            class_weight=class_weight,
            cache_size=cache_size,
            solver=solver,
        )
        self.correcting_penalty = correcting_penalty
        self.correcting_kernel = correcting_kernel
        self.correcting_gamma = correcting_gamma

    def _correcting(self, fold: Fold) -> tuple[Workspace, Kernel]:
        space = fold.examples.correcting_space
        assert space is not None
        name, gamma = self.correcting_kernel, self.correcting_gamma
        return space, self._settle(name, gamma, space.X, lambda: fold.correcting_variance)

    def _correcting_grid(self, X: Matrix, penalties: list[float]) -> dict[str, Any]:
        """Return a grid for correcting on X, given penalties for a kernel of order 1."""
        unit = spread(X) if self.correcting_kernel == "linear" else 1.0
        grid = {"correcting_penalty": (unit * np.array(penalties)).tolist()}
        if self.correcting_kernel == "rbf":
            grid["correcting_gamma"] = gammas(X, [1, 1 / 8, 8])
        return grid
