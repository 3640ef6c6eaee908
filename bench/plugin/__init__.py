"""The suites of the pass plugin."""
