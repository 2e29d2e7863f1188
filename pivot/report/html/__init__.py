"""The offline page, for reports, gates and comparisons."""
