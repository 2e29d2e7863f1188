"""Verdicts: pure functions of a case and the evidence of its trial."""
