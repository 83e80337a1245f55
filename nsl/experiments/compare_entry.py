"""Write out the key ``compare:`` of a study: the one definition of what `nsl compare` runs."""

from collections.abc import Mapping
from typing import Any

from nsl.errors import InputError
from nsl.experiments.study import merge

# Ties go to the first value of each list.
_UNIVERSUM_GRID = {"universum_weight": [0.1, 0.01, 0.001, 1], "epsilon": [0.1, 0, 0.4]}
# For a correcting space of variance 1, where two typical rows have a kernel of 1/e at gamma 0.5.
_CORRECTING_GRID = {"correcting_penalty": [1, 0.1, 10, 0.01], "correcting_gamma": [2, 0.5, 8]}
#: Each method's name for readers, and its options. All of them can be saved, and so recommended.
_METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "svm": ("SVM", {"kind": "plain"}),
    "averaging": (
        "U-SVM with random averaging",
        {"kind": "universum", "generator": "averaging", "size": 500, "grid": _UNIVERSUM_GRID},
    ),
    "universum": (
        "U-SVM with the given Universum",
        {"pool": "X_universum", "grid": _UNIVERSUM_GRID},
    ),
    "tsvm": ("T-SVM", {"grid": {"unlabeled_weight": [0.1, 0.01, 1]}}),
    "self_learning": ("self-learning", {}),
    "svm_plus": ("SVM+", {"grid": _CORRECTING_GRID}),
    "per_task": ("one SVM per task", {}),
    "multitask": ("multi-task SVM", {"unseen_task": "shared"}),
    "weighted": ("importance-weighted SVM", {}),
    "recentred": ("recentred SVM", {}),
}


def write_out(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Replace ``compare:`` by the keys that it stands for; the entry's other keys change them."""
    if not isinstance(entry["compare"], Mapping):
        raise InputError("compare: it holds keys with values, at least 'train' and 'target'.")
    if settled := sorted(entry.keys() & {"data", "split", "settings", "baseline", "candidates"}):
        raise InputError(f"{settled[0]}: 'compare' settles this. Leave it out.")
    options = dict(entry["compare"])
    repeats = options.pop("repeats", None)
    own = {key: value for key, value in entry.items() if key != "compare"}
    whole = merge(comparison(repeats) | {"data": {"kind": "own_table", **options}}, own)
    if isinstance(whole.get("methods"), Mapping):
        whole["candidates"] = [name for name in _METHODS if name in whole["methods"]]
    return whole


def comparison(repeats: Any = None) -> dict[str, Any]:
    """Return the comparison as a study's entry, without its data."""
    return {
        "split": {"kind": "nested", "repeats": repeats},
        # An upper bound: the splitter settles the number once it sees the table.
        "trials": max(15, 5 * repeats) if isinstance(repeats, int) else 15,
        "trials_per_job": 8,
        "methods": {
            name: {"kind": name, **options, **({} if name == "svm" else {"base": "svm"})}
            for name, (_, options) in _METHODS.items()
        },
        "labels": {name: label for name, (label, _) in _METHODS.items()},
        "candidates": list(_METHODS),
        "measure": "table_scores",
        "figures": ["projections"],
        "exports": ["model"],
    }
