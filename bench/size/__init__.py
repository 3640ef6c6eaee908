"""The suites of dsymkit-size."""
