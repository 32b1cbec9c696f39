import pytest

from memories.language.duplicates import says_all_of
from memories.language.values import names_kind_of, normal_sentence, normal_value


@pytest.mark.parametrize(
    ("one", "other", "multi", "same"),
    [
        (8, "8", False, True),
        (8.0, 8, False, True),
        ("The Hague.", "the hague", False, True),
        ("１２３", "123", False, True),
        ("peanuts", "Peanut", True, True),
        ("jogging", "to jog", True, True),
        ("strawberries", "strawberry", True, True),
        ("shipping", "shipped", False, False),
        ("Andrea", "Andreas", False, False),
        ("3.10", "3.1", False, False),
        ("C++", "C#", True, False),
        ("anime", "animals", True, False),
        (-5, 5, False, False),
        (".5 mg", "5 mg", False, False),
        (".5 mg", "0.5 mg", False, True),
    ],
)
def test_values_are_the_same_only_where_they_mean_the_same(one, other, multi, same):
    assert (normal_value(one, multi=multi) == normal_value(other, multi=multi)) == same


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("I restore old accordions", "The user restores old accordions.", True),
        ("我养蜜蜂。", "养蜜蜂", True),
        ("Is on plan A.", "Is on plan.", False),
        ("Owes 1.5 dollars.", "Owes 15 dollars.", False),
        ("Ann owes Bob.", "Bob owes Ann.", False),
    ],
)
def test_a_paraphrase_is_the_same_sentence(one, other, same):
    assert (normal_sentence(one) == normal_sentence(other)) == same


@pytest.mark.parametrize(
    ("general", "specific", "covers"),
    [
        ("kayak", "red kayak", True),
        ("车", "电动车", True),
        ("chocolate", "chocolate cake", False),
        ("ham", "graham", False),
    ],
)
def test_a_denial_covers_narrower_values_with_the_same_head(general, specific, covers):
    assert names_kind_of(general, specific) == covers


@pytest.mark.parametrize(
    ("longer", "merges"),
    [
        ("Books a window seat on all long flights to Asia.", True),
        ("Books an aisle seat on long flights to Asia.", False),
        ("Books no window seat on long flights to Asia.", False),
        ("Books a window seat on long flights to Asia, sometimes.", False),
        ("Sister books a window seat on long flights to Asia.", False),
        ("Books a window seat on 2 long flights to Asia.", False),
    ],
)
def test_only_harmless_additions_make_a_duplicate(longer, merges):
    assert says_all_of(longer, "Books a window seat on long flights to Asia.") == merges
