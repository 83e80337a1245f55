import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs

from nsl import SVC, plot_projections
from nsl.report.figures.projections import draw


@pytest.fixture(scope="module")
def fitted():
    X, y = make_blobs(60, centers=2, cluster_std=2, random_state=0)
    y = np.array(["$a^{$", "b"])[y]
    return SVC(kernel="linear").fit(X, y), X, y


@pytest.mark.parametrize("scale", [1, 1e4])
def test_histograms_hold_every_row_where_the_model_puts_it(fitted, scale):
    model, X, y = fitted
    pool = scale * (X[:30] + X[30:]) / 2
    ax = plot_projections(model, X, y, (pool,), ax=Figure().subplots())
    for patch, rows in zip(ax.patches, (X[y != "b"], X[y == "b"], pool), strict=True):
        shares, edges, _ = patch.get_data()
        assert shares.sum() == pytest.approx(100)
        mean = shares @ (edges[1:] + edges[:-1]) / 200
        assert mean == pytest.approx(model.decision_function(rows).mean(), abs=edges[1] - edges[0])
    assert sorted(line.get_xdata()[0] for line in ax.lines) == [-1, 0, 1]


def test_changes_no_setting_and_draws_labels_as_text(fitted):
    plt.close(plt.figure())
    before = dict(matplotlib.rcParams)
    ax = plot_projections(*fitted)
    ax.figure.canvas.draw()
    plt.close(ax.figure)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["class $a^{$", "class b"]
    assert dict(matplotlib.rcParams) == before


def test_study_figure_sets_the_baseline_beside_each_pool_and_names_the_classes(study):
    svm = {"decision": np.array([-1.0, 1.0]), "y": np.array([0, 1])}
    pools = {"pool_decision": np.zeros(3), "base_pool_decision": np.ones(3)}
    arrays = {"": {"classes": np.array(["well", "sick"])}, "svm": svm, "averaging": svm | pools}
    results = study(
        {"cv": {"svm": 2, "averaging": 1}}, arrays={("cv", m): a for m, a in arrays.items()}
    )
    (plot,) = draw(results)
    for ax, pool_at in zip(plot.figure.axes, (1, 0), strict=True):
        assert ax.get_legend_handles_labels()[1] == ["class well", "class sick", "pool"]
        shares, edges, _ = ax.patches[-1].get_data()
        assert edges[shares.argmax()] < pool_at < edges[shares.argmax() + 1]


def test_refuses_what_it_cannot_show(fitted):
    model, X, y = fitted
    with pytest.raises(ValueError, match="60 rows, but y has 59"):
        plot_projections(model, X, y[1:])
    three = np.arange(60) % 3
    with pytest.raises(ValueError, match="two classes"):
        plot_projections(SVC().fit(X, three), X, three)
