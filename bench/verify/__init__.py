"""The suites of dsymkit-verify."""
