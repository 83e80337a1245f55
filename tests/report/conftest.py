import numpy as np
import pandas as pd
import pytest

from nsl.report.study import StudyInfo, StudyResults


@pytest.fixture(scope="session")
def study():
    """Build results from ``{setting: {method: errors}}``, further columns and a description."""

    def build(errors, columns=None, arrays=None, **info):
        rows = pd.DataFrame(
            {"setting": setting, "method": method, "trial": trial, "error": float(error)}
            for setting, methods in errors.items()
            for method, values in methods.items()
            for trial, error in enumerate(np.atleast_1d(values))
        )
        info = {"name": "example", "title": "An example", "baseline": "svm"} | info
        return StudyResults(StudyInfo(**info), rows.assign(**columns or {}), arrays or {})

    return build
