"""What an entry says where the written value is not the last word."""


def test_a_literal_that_is_replaced_by_an_object_is_not_shown_as_the_default(site):
    source = "import vendor\nHOOKS = []\nHOOKS.append(vendor.hook)\nPLAIN = vendor.hook\n"
    build = site.page(".. configdoc:: cfg", source)
    assert ("computed at run time" in build.facts("HOOKS"), build.facts("PLAIN")) == (True, "")
