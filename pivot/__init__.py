"""A translation-pivot injection testbed."""
