"""Covariate shift: importance ratios, weighted learners and importance-weighted validation."""
