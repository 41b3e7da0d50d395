import re

from django.template.loader import render_to_string
from django.utils import translation

from core.charts import bar_chart, line_chart, show_share


def test_bars_are_stacked_to_scale():
    low, high = (series.marks[0] for series in bar_chart("t", ["x"], {"a": [1], "b": [3]}).series)
    assert (low.y, low.height, high.y, high.height) == ("127.0", "39.0", "10.0", "117.0")


def test_a_missing_value_breaks_the_line():
    assert re.findall("[ML]", line_chart("t", "abcd", {"a": [1, 2, None, 0]}).series[0].path) == list("MLM")


def test_only_the_words_are_localised():
    with translation.override("pt-br"):
        page = render_to_string("charts/chart.html", {"chart": line_chart("t", ["<x>"], {"a": [1.5]})})
    assert '<circle cx="277.5" cy="49.0" r="3"><title>&lt;x&gt; · a: 1,5</title>' in page


def test_only_the_whole_reads_as_a_hundred_percent():
    assert [show_share(share) for share in (0.9999, 1, 0.125)] == ["99.9%", "100%", "12.5%"]
