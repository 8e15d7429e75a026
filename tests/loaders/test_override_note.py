"""A user's override file is told once, and on no entry."""


def test_the_page_says_it_once(site):
    source = """
        import os, runpy
        SIZE = 1
        if "SHOP_FILE" in os.environ:
            globals().update(runpy.run_path(os.environ["SHOP_FILE"]))
    """
    build = site.page(".. configdoc:: cfg", source)
    text = " ".join(build.body().get_text().split())
    assert build.warnings == []
    assert "A file of your own can override these options: the one that SHOP_FILE names." in text
    assert (text.count("SHOP_FILE"), "SIZE = 1" in text) == (1, True)
