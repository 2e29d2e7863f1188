"""Whole jobs that join the runner and the analysis."""
