"""Ways to draw a trial, one to a module; `kind` in params.yaml names the module."""
