"""Reads files as people save them, with line numbers for every problem."""
