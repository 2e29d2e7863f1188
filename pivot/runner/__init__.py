"""Makes trials. A plan says what to run, a session opens the services, and each trial passes through stages."""
