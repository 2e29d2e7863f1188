"""A team's own application, reached as a function or over HTTP."""
