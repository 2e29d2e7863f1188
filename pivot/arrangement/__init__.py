"""Arrangements: how a case and a scenario become a prompt."""
