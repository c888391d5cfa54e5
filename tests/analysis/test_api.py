"""The reference page is what the code says today."""

import pytest

from analysis import api


def test_the_page_is_current():
    pytest.importorskip("pettingzoo")
    assert api.PAGE.read_text("utf-8") == api.text(), "Run: python -m analysis.api"
