"""Translator adapters."""
