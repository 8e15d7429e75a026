"""python-dotenv."""

from .shared.variable_readers import VariableReader


class Dotenv(VariableReader):
    """It only fills the environment, and a `.env` file counts as part of that. So no call reads or changes anything."""

    packages = ("dotenv",)
    exports = {"dotenv": ("*dotenv*", "*_key")}
