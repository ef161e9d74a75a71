from datetime import date

import pytest

from annotations.sheets.dates import Order, from_number, is_date, order_of, read_date
from oralsite.refusal import Refusal

APRIL_3 = date(2019, 4, 3)


@pytest.mark.parametrize(
    "cell",
    [
        *("2019-04-03", "2019/4/3", "2019-04-03 14:30:00", "2019-04-03T00:00:00Z", "3-Apr-2019", "03APR2019"),
        *("3-abr-19", "3 de abril de 2019", "April 3rd, 2019", "Wednesday, 3 April 2019", "2019 Apr 3"),
    ],
)
def test_a_date_that_states_its_month_needs_no_order(cell):
    assert [read_date(cell, order) for order in (None, *Order)] == [APRIL_3] * 3
    assert not order_of([cell]).is_ambiguous


@pytest.mark.parametrize("cell", ["3/4/2019", "03.04.19", "3-4-19", "3. 4. 2019.", "3/4/2019 2:30 PM"])
def test_a_date_that_could_be_either_is_never_guessed(cell):
    assert [read_date(cell, order) for order in Order] == [APRIL_3, date(2019, 3, 4)]
    with pytest.raises(Refusal, match="could be 2019-04-03 or 2019-03-04"):
        read_date(cell)


@pytest.mark.parametrize(
    "cell", ["31/2/2019", "Mar-19", "04/2019", "2019", "1.2.3", "3/4/219", "3 Apr 2019?"]
)
def test_what_is_no_whole_date_is_refused(cell):
    assert not is_date(cell)
    with pytest.raises(Refusal, match="not a date"):
        read_date(cell, Order.DAY_FIRST)


def test_any_cell_of_a_column_can_show_its_order():
    assert order_of(["3/4/2019", "25/4/2019", "n/a"]).order == Order.DAY_FIRST
    assert order_of(["3/4/2019", "4/25/2019"]).order == Order.MONTH_FIRST
    assert order_of(["3/4/2019", "2019-04-25"]).is_ambiguous
    assert not order_of(["4/4/2019"]).is_ambiguous
    both = order_of(["25/4/2019", "4/25/2019"])
    assert (both.is_contradictory, both.order) == (True, None)
    with pytest.raises(Refusal, match="has its month first"):
        read_date("4/25/2019", Order.DAY_FIRST)


def test_two_digit_years_are_in_the_past_and_bare_numbers_only_dates_on_request():
    assert read_date("25/4/98").year == 1998
    assert [from_number(cell) for cell in ("43558", "20190403", "365")] == ["2019-04-03", "2019-04-03", "365"]
    assert not is_date("43558")
