"""The steps of a trial, one to a file. `pivot.runner.pipeline` puts them in order for an arrangement."""
