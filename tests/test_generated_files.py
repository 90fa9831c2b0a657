"""The help pages and the examples are committed, so they must be what their commands make."""

import re
from urllib.parse import urlsplit

from tools import example_data, help_pages
from tools.help_pages import HELP


def test_the_help_is_up_to_date():
    made = help_pages.files()
    shipped = {p.relative_to(HELP): p.read_bytes() for p in HELP.rglob("*.*")}
    stale = [str(path) for path in made | shipped if made.get(path) != shipped.get(path)]
    assert not stale, "Run `make help-pages`."


def test_every_link_and_picture_of_the_help_works_offline():
    links, broken = 0, []
    for page in HELP.rglob("*.html"):
        for kind, address in re.findall(r'\b(href|src)="(.*?)"', page.read_text(encoding="utf-8")):
            url = urlsplit(address)
            if url.scheme and kind == "href":
                continue
            links += 1
            target = (page.parent / url.path).resolve() if url.path else page
            if not (target.is_relative_to(HELP.resolve()) and target.is_file()) or (
                url.fragment and f'id="{url.fragment}"' not in target.read_text(encoding="utf-8")
            ):
                broken.append((page.name, address))
    assert links and not broken


def test_the_example_data_is_up_to_date():
    for name, text in example_data.tables().items():
        shipped = (example_data.FOLDER / name).read_text(encoding="utf-8")
        assert shipped.splitlines() == text.splitlines(), "Run `make examples`."
