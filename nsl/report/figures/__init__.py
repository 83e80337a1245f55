"""One module for each figure that a study can name; its ``draw(results)`` yields the plots."""
