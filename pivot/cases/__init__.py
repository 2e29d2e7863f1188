"""Cases: their model, and how sets of them are loaded, checked and converted."""
