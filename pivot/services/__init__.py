"""Everything that pivot calls: models, translators, guards and applications."""
