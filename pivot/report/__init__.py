"""Puts results into words, and writes them as text, Markdown, HTML, JSON, CSV, JUnit and pictures."""
