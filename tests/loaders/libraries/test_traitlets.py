"""Configurable classes, beside what traitlets reports."""

from option_checks import defaults


def test_traits_defaults_and_help(read, run):
    source = """
        from traitlets import Bool, Dict, Enum, Float, Int, List, Unicode, default
        from traitlets.config import Configurable
        class Base(Configurable):
            name = Unicode(help="The name.").tag(config=True)
            level = Enum(("a", "b"), "b", config=True)
            size = Int(1, config=True)
            state = Int(0)
        class App(Base):
            on = Bool(config=True)
            ratio = Float(default_value=0.5, config=True)
            items = List(Unicode(), config=True)
            seeded = List([1, 2], config=True)
            table = Dict({"k": 1}, config=True)
            typed = List(Int(), [3], config=True)
            @default("size")
            def _bigger(self):
                return 2 * 4
    """
    options = read(source, "cfg:App")
    app = run().App()
    traits = app.traits(config=True)
    assert dict(defaults(options)) == {name: getattr(app, name) for name in traits}
    assert {name: o.description for name, o in options.items()} == {name: trait.help for name, trait in traits.items()}
    assert options["level"].choices == tuple(traits["level"].values)
