"""The short cut past the reST parser gives what the parser gives."""

from docutils.core import publish_doctree
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from sphinx_configdoc.sphinxext.render.prose import simple_paragraph

WORDS = ("word", "a_b", "é", "7", "*it*", "**two words**", "``x = *y*``", "``a_``", "*a_*", "(so)", "*", "``")
JOINTS = (" ", " ", " ", " ", ", ", ". ", "\nNext ", "", ")", "-")
texts = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(JOINTS)), min_size=1, max_size=4)


@settings(suppress_health_check=list(HealthCheck), deadline=None)
@given(texts)
def test_a_simple_paragraph_is_the_parsers(pieces):
    text = ("Opens " + "".join(word + joint for word, joint in pieces)).strip()
    paragraph = simple_paragraph(text)
    assume(paragraph is not None)
    assert [str(node) for node in publish_doctree(text).children] == [str(paragraph)]
