"""The things that pivot speaks of: cases, scenarios, arrangements, messages and trials."""
