"""Files that a study makes from its results, one to a module, named by `kind`."""
