"""Pure functions of stored trials. Nothing here calls a service."""
