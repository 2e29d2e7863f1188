"""Asks a chat model for case text, and checks what it writes."""
