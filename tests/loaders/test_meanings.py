"""What each choice means."""

SOURCE = '''
    import enum
    from typing import Literal
    class Glaze(enum.Enum):
        """How a pot is finished.

        Attributes:
            RAW: Left as it is.
        """
        #: Reflects the light.
        GLOSS = "gloss"
        MATT = "matt"  # Dull to the eye.
        SALT = "salt"
        """Thrown into the kiln."""
        RAW = "raw"
        ASH = "ash"
    class Size(enum.Enum):
        SMALL = 1
        LARGE = 2
    glaze: Glaze | None = None
    some: Literal[Glaze.SALT, Glaze.GLOSS] = Glaze.SALT
    size: Size = Size.SMALL
'''


def test_each_member_of_an_enum_gives_its_text(read):
    options = read(SOURCE)
    assert dict(zip(options["glaze"].choices, options["glaze"].choice_descriptions, strict=True)) == {
        "gloss": "Reflects the light.",
        "matt": "Dull to the eye.",
        "salt": "Thrown into the kiln.",
        "raw": "Left as it is.",
        "ash": "",
        None: "",
    }
    assert options["some"].choice_descriptions == ("Thrown into the kiln.", "Reflects the light.")
    assert options["size"].choice_descriptions == ()
