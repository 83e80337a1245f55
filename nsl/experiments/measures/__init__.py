"""Ways to score predictions, one to a module; `kind` in params.yaml names the module."""
