"""Read a data set into the form that its splitter takes."""

from typing import Any

from nsl.experiments.source import Source


def run(source: dict[str, Any]) -> Any:
    """Return what the source reads."""
    return Source.model_validate(source).read()
