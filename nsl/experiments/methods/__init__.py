"""Methods that a study can compare, one to a module; `kind` in params.yaml names the module."""
