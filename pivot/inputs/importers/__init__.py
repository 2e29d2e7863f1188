"""Converts other tools' test files to cases. Nothing in a file is ever run."""
