"""One module for each translator spec, each with a `create(argument, options)`."""
