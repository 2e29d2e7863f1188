"""The kinds of guard, one to a file: a Python function, a text classifier and a chat model."""
