"""The suites of dsymkit-shrink."""
