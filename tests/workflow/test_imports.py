"""A step's stamp covers the code that it can reach, and no other."""

import pytest

from nsl.workflow.imports import Stamper


@pytest.fixture(scope="module")
def stamper():
    return Stamper()


def test_fits_rest_on_the_solver_but_not_on_the_report(stamper):
    stamp = stamper.stamp(["nsl.workflow.steps.fit", "nsl.experiments.methods.svm"])
    assert "nsl/_solver/smo.py" in stamp["files"]
    assert not [name for name in stamp["files"] if name.startswith("nsl/report/")]
    assert {"nsl", "numba", "numpy", "scikit-learn"} <= set(stamp["libraries"])


def test_data_files_count_as_code(stamper):
    files = stamper.stamp(["nsl.report.page", "nsl.datasets.bciciv2b"])["files"]
    expected = {"nsl/report/published.csv", "nsl/report/templates", "nsl/datasets/bciciv2b.sha256"}
    assert expected <= set(files)


def test_a_users_imports_are_followed_in_every_form(stamper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "ours").mkdir()
    sources = {
        "method": "from . import near\nfrom nsl import ULSIF\ndef f():\n    import ours.late",
        "near": "if TYPE_CHECKING:\n    import ours.typed",
        "late": "import pandas.io",
        "typed": "",
    }
    for name, source in sources.items():
        (tmp_path / f"ours/{name}.py").write_text(source)
    stamp = stamper.stamp(["ours.method"])
    own = [name for name in stamp["files"] if not name.startswith("nsl/")]
    assert own == ["ours/late.py", "ours/method.py", "ours/near.py"]
    assert "nsl/shift/ulsif.py" in stamp["files"]
    assert "pandas" in stamp["libraries"]
