"""The suites of dsymkit-link."""
