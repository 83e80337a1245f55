"""Data sets: one module per source, and the acquisition of their files."""
