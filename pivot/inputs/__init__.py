"""Reads users' files, and the bundled ones, into the types of `pivot.core`."""
