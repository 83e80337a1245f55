"""Tune a kernel machine that sits inside another estimator, under its own parameters' names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from nsl.experiments.kernel_method import KernelMethod
from nsl.experiments.trial import Outcome, Trial
from nsl.experiments.tuning import PREPROCESSING, tune

_PREFIX = "estimator__"


def tune_wrapped(
    method: KernelMethod,
    trial: Trial,
    wrapper: BaseEstimator,
    base: Outcome | None,
    fit_params: Mapping[str, Any] | None = None,
) -> Outcome:
    """Do what `KernelMethod.tune` does, for the machine ``wrapper.estimator``."""
    wrapper.estimator.set_params(**method.kernel_params(base))
    stages = [None if grid is None else prefixed(grid) for grid in method.stages(base)]
    start = replace(base, params=prefixed(base.params)) if base else None
    outcome = tune(trial, wrapper, stages, fit_params, start)
    return replace(outcome, params=bare(outcome.params), tried=bare(outcome.tried))


def prefixed(params: Mapping[str, Any]) -> dict[str, Any]:
    """Give a machine's parameters the names that they have in its wrapper."""
    return {k if k == PREPROCESSING else _PREFIX + k: value for k, value in params.items()}


def bare(params: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `prefixed`."""
    return {name.removeprefix(_PREFIX): value for name, value in params.items()}
