"""Locale tags, language detection, and the phrase pack of each language."""
