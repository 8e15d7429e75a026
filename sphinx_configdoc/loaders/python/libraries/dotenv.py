"""python-dotenv."""

from ..library import Library


class Dotenv(Library):
    """It only fills the environment, and a `.env` file counts as part of that."""

    packages = ("dotenv",)
