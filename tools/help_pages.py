"""Turn the manual in doc/ into the HTML that F1 opens, which setup.py builds into the package."""

import re
import shutil
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).parents[1]
DOC = ROOT / "doc"
HELP = Path("orangecontrib", "jgefw", "help")

# Orange parses the index as XML, so every tag must be closed.
PAGE = """<!DOCTYPE html>
<html lang="en">
<!-- Made from doc/ by tools/help_pages.py. -->
<head>
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>{title}</title>
<link rel="stylesheet" href="{root}style.css" />
</head>
<body>
<nav><a href="{root}index.html">Orange3-JGEFW manual</a></nav>
{body}</body>
</html>
"""

# Tables and the anchors of headings come out as they do on GitHub.
_MARKDOWN = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=4)


def write(root: Path) -> Path:
    """Replace the help folder of the package under `root`, and return it."""
    folder = root / HELP
    shutil.rmtree(folder, ignore_errors=True)
    for path, content in _files().items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def _files() -> dict[Path, bytes]:
    """The content of each file, by its path within the help folder."""
    made, titles = {}, {}
    for source in sorted(DOC.rglob("*")):
        path = source.relative_to(DOC)
        if source.suffix in (".css", ".png", ".svg"):
            made[path] = source.read_bytes()
        elif source.suffix == ".md":
            text, path = source.read_text(encoding="utf-8"), path.with_suffix(".html")
            titles[path] = escape(text.partition("\n")[0].removeprefix("# "))
            body = re.sub(r'(href="[^":]*)\.md(["#])', r"\1.html\2", _MARKDOWN.render(text))
            made[path] = _page(titles[path], body, depth=len(path.parts) - 1)
    return made | {Path("index.html"): _page("Orange3-JGEFW", _index(titles), depth=0)}


def _index(titles: dict[Path, str]) -> str:
    """Orange finds a widget's page by its name, among the links in the element "widgets"."""
    body = "<h1>Orange3-JGEFW</h1>\n"
    for heading, folder in ("Widgets", "widgets"), ("Topics", ""), ("Lesson", "lesson"):
        body += f'<section id="{heading.lower()}">\n<h2>{heading}</h2>\n<ul>\n'
        for path, title in titles.items():
            if path.parent.name == folder:
                body += f'<li><a href="{path.as_posix()}">{title}</a></li>\n'
        body += "</ul>\n</section>\n"
    return body


def _page(title: str, body: str, depth: int) -> bytes:
    return PAGE.format(title=title, body=body, root="../" * depth).encode()


if __name__ == "__main__":
    write(ROOT)
