"""Turn a fitted estimator into the plain function that a saved model holds."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier

from nsl._matrices import stack
from nsl._solver.kernel import Kernel
from nsl._typing import Array, Matrix
from nsl.datasets.tables.problem import Problem
from nsl.errors import InputError
from nsl.experiments.own_data.functions import Expansion, Neighbours, Term
from nsl.experiments.own_data.model import Model
from nsl.experiments.trial import Trial
from nsl.shift.recentred import Recentred
from nsl.shift.weighted import ImportanceWeighted
from nsl.svm.multitask import MultiTaskSVC
from nsl.svm.per_task import PerTask
from nsl.svm.self_learning import SelfLearning


def freeze(problem: Problem, method: str, trial: Trial, pipeline: Any) -> Model:
    """Return the model that predicts as `pipeline` does, which was fitted on `trial`."""
    (_, encoder), (_, estimator) = pipeline.steps
    function: Expansion | Neighbours
    if isinstance(estimator, SelfLearning):
        vectors = encoder.transform(stack(trial.X, trial.pools["X_unlabeled"]))
        function = Neighbours(vectors, np.concatenate([trial.y, estimator.transduction_]))
    else:
        function = _expansion(estimator, problem)
    has_tasks = isinstance(function, Expansion) and function.terms[-1].task is not None
    return Model(
        method=method,
        target=problem.target,
        classes=problem.classes,
        positive=problem.positive,
        id=problem.id,
        task=problem.task if has_tasks else None,
        tasks=problem.task_names if has_tasks else [],
        coding=problem.coding,
        encoding=encoder.encoding_,
        function=function,
    )


def _expansion(estimator: Any, problem: Problem) -> Expansion:
    if isinstance(estimator, Recentred):
        return replace(_expansion(estimator.estimator_, problem), offset=estimator.offset_)
    if isinstance(estimator, ImportanceWeighted):
        return _expansion(estimator.estimator_, problem)
    if isinstance(estimator, PerTask):
        tasks = zip(estimator.tasks_, estimator.estimators_, strict=True)
        return Expansion([_own_term(int(task), own, problem) for task, own in tasks])
    if not hasattr(estimator, "kernel_"):
        raise InputError(f"A {type(estimator).__name__} cannot be saved, and so not recommended.")
    terms = [_machine_term(estimator)]
    # Where the task is the split, it is the common function that the folds have tested.
    if isinstance(estimator, MultiTaskSVC) and not problem.task_is_split:
        terms += [_correction(estimator, task) for task in range(len(problem.task_names))]
    return Expansion(terms)


def _machine_term(machine: Any) -> Term:
    return _term(machine.kernel_, machine.support_vectors_, machine.dual_coef_, machine.intercept_)


def _correction(machine: MultiTaskSVC, task: int) -> Term:
    own = machine.support_tasks_ == task
    coef = machine.dual_coef_[:, own] / machine.correcting_penalty
    intercept = machine.task_intercepts_[:, task]
    term = _term(machine.correcting_kernel_, machine.support_vectors_[own], coef, intercept)
    return replace(term, task=task)


def _own_term(task: int, machine: Any, problem: Problem) -> Term:
    """Spread a task's machine over all pairs of classes; a class that it lacks always loses."""
    if isinstance(machine, DummyClassifier):
        nothing = np.zeros((0, machine.n_features_in_))
        vectors = sparse.csr_matrix(nothing) if problem.coding.is_sparse else nothing
        term = _term(Kernel("linear"), vectors, np.zeros((0, 0)), np.zeros(0))
    else:
        term = _machine_term(machine)
    pairs = np.array(list(combinations(range(len(problem.classes)), 2)))
    is_known = np.isin(pairs, machine.classes_)
    coef, intercept = np.zeros((len(pairs), term.vectors.shape[0])), is_known @ [-1.0, 1.0]
    coef[is_known.all(axis=1)], intercept[is_known.all(axis=1)] = term.coef, term.intercept
    return replace(term, coef=coef, intercept=intercept, task=task)


def _term(kernel: Kernel, vectors: Matrix, coef: Array, intercept: Array) -> Term:
    name, gamma, degree, coef0 = kernel.name, kernel.gamma, kernel.degree, kernel.coef0
    return Term(str(name), float(gamma), int(degree), float(coef0), vectors, coef, intercept)
