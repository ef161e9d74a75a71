import re

from frontend.templatetags.model_cards import model_card


def test_a_card_shows_headings_lists_and_tables_and_nothing_else():
    card = "# <b>A</b>\n\n- ![x](http://far/x.png) [y](http://far) <script>\n\n| F |\n|--:|\n| 0.9 |\n"
    shown = model_card(card)
    assert set(re.findall(r"<([^/>]+)>", shown)) == {
        "h2",
        "ul",
        "li",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert "&lt;b&gt;A" in shown
