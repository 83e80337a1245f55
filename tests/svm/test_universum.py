import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler

import nsl
from tests.svm.problems import blobs

GENERATORS = [nsl.RandomAveraging, nsl.PixelMixing, nsl.EmpiricalDistribution]
# Every value tells its row and its column.
ROWS = 100.0 * np.arange(1, 7)[:, None] + np.arange(40)
LABELS = np.array([0, 0, 0, 1, 1, 1])


def draw(generator, form):
    rows = generator(n_samples=300).generate(form(ROWS), LABELS)
    assert sparse.issparse(rows) == sparse.issparse(form(ROWS))
    return (sparse.csr_array(rows).toarray() - np.arange(40)) / 100


each_form = pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csr_matrix])


@each_form
def test_averages_are_of_opposite_classes(form):
    rows = draw(nsl.RandomAveraging, form)
    assert (rows == rows[:, :1]).all()
    assert set(rows[:, 0]) == {2.5, 3, 3.5, 4, 4.5}


@each_form
def test_pixels_come_from_one_row_of_each_class(form):
    rows = draw(nsl.PixelMixing, form)
    assert all(len(set(row)) == 2 and row.min() <= 3 < row.max() for row in rows)
    assert (rows > 3).mean() == pytest.approx(0.5, abs=0.02)


@each_form
def test_empirical_features_are_independent(form):
    rows = draw(nsl.EmpiricalDistribution, form)
    assert set(rows.ravel()) == {1, 2, 3, 4, 5, 6}
    assert abs(np.corrcoef(rows.T)[np.triu_indices(40, 1)].mean()) < 0.01


def test_empirical_rows_are_as_sparse_as_the_data():
    X = sparse.random_array((50, 2000), density=0.01, format="csr", rng=0)
    rows = nsl.EmpiricalDistribution(500).generate(X, np.arange(50) % 2)
    assert rows.nnz / 500 == pytest.approx(X.nnz / 50, rel=0.05)


@pytest.mark.parametrize("generator", GENERATORS)
def test_the_estimator_draws_what_the_generator_does(generator):
    X, y = blobs(40)
    inside = nsl.UniversumSVC(universum=generator(50)).fit(X, y)
    pool = generator(50).generate(X, y)
    for outside in (
        nsl.UniversumSVC().fit(X, y, X_universum=pool),
        nsl.UniversumSVC(universum=pool).fit(X, y),
    ):
        np.testing.assert_array_equal(inside.decision_function(X), outside.decision_function(X))


def test_without_weight_or_rows_it_is_the_svm():
    X, y = blobs(40)
    expected = nsl.SVC().fit(X, y).decision_function(X)
    for model in (
        nsl.UniversumSVC(universum_weight=0).fit(X, y),
        nsl.UniversumSVC().fit(X, y, X_universum=X[:0]),
    ):
        np.testing.assert_allclose(model.decision_function(X), expected)


def test_a_pipeline_scales_a_universum_however_it_is_given():
    X, y = blobs(40)
    X, pool = 1000 * X, 1000 * blobs(20, seed=1)[0]
    scaler = StandardScaler().fit(X)
    by_hand = nsl.UniversumSVC().fit(scaler.transform(X), y, X_universum=scaler.transform(pool))
    for model in (
        nsl.make_pipeline(StandardScaler(), nsl.UniversumSVC()).fit(X, y, X_universum=pool),
        nsl.make_pipeline(StandardScaler(), nsl.UniversumSVC(universum=pool)).fit(X, y),
    ):
        assert model[-1].objective_ == pytest.approx(by_hand.objective_)


def test_the_diagnosis_reads_the_projections():
    X, y = np.array([[-3.0], [-1], [1], [2]]), ["a", "a", "b", "b"]
    model = nsl.SVC(C=100, kernel="linear").fit(X, y)
    figures = nsl.diagnose_universum(model, X, y, np.array([[-0.5], [1.5]]))
    assert figures == pytest.approx((1, 0.5, 0.5, 1, 0.5))
