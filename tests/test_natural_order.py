from reporter.model.natural_order import get_natural_sort_key


def test_numbers_sort_by_value_and_letters_without_case():
    expected = ["7A", "7b", "10A", "U9", "u11", "Year 2", "Year 10", "Zone " + "9" * 5000]
    assert sorted(expected[4:] + expected[:4], key=get_natural_sort_key) == expected
