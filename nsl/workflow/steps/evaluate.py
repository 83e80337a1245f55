"""Score a study's predictions, and make its tables and figures."""

from typing import Any

from nsl.experiments.evaluation import evaluate
from nsl.experiments.study import Study
from nsl.report.publish import write_study
from nsl.workflow.jobs import files_written, json_bytes, load


def run(
    study: dict[str, Any],
    fits: dict[str, dict[str, str]],
    versions: dict[str, dict[str, str]],
    batches: list[str],
) -> dict[str, bytes]:
    """Return the study's files by name; `fits` has the digests by setting and method."""
    options = Study.model_validate(study)
    stored = {place: record for output in batches for place, record in load(output).items()}
    records = {
        (setting, method): [
            stored[series, trial] for trial in range(options.trials) if (series, trial) in stored
        ]
        for setting, by_method in fits.items()
        for method, series in by_method.items()
    }
    results = evaluate(options, records, **versions)
    files = files_written(lambda folder: write_study(results, folder))
    return files | {"exports/parameters.json": json_bytes(study)}
