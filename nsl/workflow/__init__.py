"""What the Snakefile calls: it plans jobs, runs their steps, and publishes results."""
