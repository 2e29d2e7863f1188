"""The page's templates, styles and script, which ship inside the package."""

from importlib.resources import files


def asset(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")
