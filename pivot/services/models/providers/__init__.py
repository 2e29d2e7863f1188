"""One module for each model spec prefix, each with a `create(name, options)`."""
