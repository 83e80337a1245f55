"""Users' own tables, read as people save them; `nsl.datasets.tables.read` is the way in."""
