"""One module per formulation: each builds its dual and wraps it as an estimator."""
