"""Makes trials: translate, render, ask, score, store."""
