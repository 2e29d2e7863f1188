"""The version of the tool, as it appears in every signature."""

__version__ = "0.2.0"
