"""Style sheets share one namespace, and load in the order that screens are opened."""

import re
from collections import defaultdict

from tests.window.browser import WINDOW


def test_no_two_style_sheets_define_one_class():
    sheets = defaultdict(set)
    for sheet in WINDOW.glob("src/**/*.css"):
        for name in re.findall(r"(?<!,\n)^\.([\w-]+) \{", sheet.read_text(), re.MULTILINE):
            sheets[name].add(sheet.name)
    assert len(sheets) > 100
    assert {name: found for name, found in sheets.items() if len(found) > 1} == {}
