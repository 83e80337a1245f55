"""Timings beside the fastest peers, side by side in one run."""
