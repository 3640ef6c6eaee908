"""The suites of dsymkit-index."""
