"""Which parameters the trials chose, and whether a wider grid might have changed the choice."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from nsl.report.statistics import AVERAGE
from nsl.report.study import PARAMETER_PREFIX, StudyResults
from nsl.report.units import significant


class Choice(NamedTuple):
    """One parameter of one method in one setting, over all trials."""

    setting: str
    method: str
    parameter: str
    commonest: str
    times: int
    times_on_edge: int
    trials: int


def on_edge(chosen: Mapping[str, Any], grid: Mapping[str, Sequence[Any]]) -> str:
    """Name, with spaces between, the chosen parameters that are their grid's least or greatest.

    A value that no grid could pass is no edge: zero, and a flattening of one.
    """
    return " ".join(name for name in chosen if _is_edge(name, chosen[name], grid.get(name, ())))


def choices(results: StudyResults) -> Iterator[Choice]:
    """Yield the choices by setting, method and parameter; averaged settings count as one."""
    rows = results.rows
    chosen = rows.filter(regex=f"^{PARAMETER_PREFIX}")
    chosen = chosen.rename(columns=lambda column: column.removeprefix(PARAMETER_PREFIX))
    edges = rows.reindex(columns=["on_edge"])["on_edge"].astype(object).fillna("")
    settings = rows["setting"].map(lambda setting: AVERAGE if results.info.average else setting)
    for (setting, method), group in chosen.groupby([settings, rows["method"]], sort=False):
        flagged = Counter(name for names in edges[group.index] for name in names.split())
        for name, values in group.dropna(axis=1, how="all").items():
            counts = Counter(_written(value) for value in values.dropna())
            commonest, times = counts.most_common(1)[0]
            yield Choice(setting, method, name, commonest, times, flagged[name], counts.total())


def _is_edge(name: str, value: Any, tried: Sequence[Any]) -> bool:
    numbers = {float(v) for v in tried if isinstance(v, Real) and not isinstance(v, bool)}
    number = _number(value)
    if number is None or len(numbers) < 2:
        return False
    if number == 0 or (number == 1 and name.endswith("flattening")):
        return False
    return math.isclose(number, min(numbers)) or math.isclose(number, max(numbers))


def _written(value: Any) -> str:
    number = _number(value)
    return str(value) if number is None else significant(number)


def _number(value: Any) -> float | None:
    """Read a number, also from a column where words such as "scale" have made it text."""
    try:
        return float(str(value))
    except ValueError:
        return None
