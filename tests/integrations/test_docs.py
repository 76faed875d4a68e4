import test_examples


def test_the_page_on_other_libraries():
    test_examples.test_the_code_in_a_page(test_examples.ROOT / "docs" / "integrations.md")
