"""What counts as one slip of the hand."""

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from consistency_lint.tables.verdicts.numbers import is_one_key_away

DIGITS = st.text("012", max_size=5)


@given(DIGITS, DIGITS)
def test_one_key_is_an_edit_distance_of_one(written, right):
    assert is_one_key_away(written, right) == (OSA.distance(written, right) <= 1)
