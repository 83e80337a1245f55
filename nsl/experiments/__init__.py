"""Studies: their description, their trials, and the runner behind every table."""
