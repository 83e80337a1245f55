"""The compiled optimisers: arrays in, arrays out, no scikit-learn."""
