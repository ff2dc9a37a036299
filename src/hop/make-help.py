"""usage: make-help.py DOCS TARGET     Turns the manual into the pages that Help opens."""

import html
import re
import shutil
import sys
from pathlib import Path

from markdown_it import MarkdownIt

STYLE = """
body { font: 16px/1.5 sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse }
th, td { border: 1px solid #bbb; padding: .3em .6em; text-align: left; vertical-align: top }
pre { background: #f3f3f3; padding: .7em; overflow-x: auto }
img { max-width: 100% }
"""


def render(text: str) -> str:
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(re.sub(r"\]\(([\w-]+)\.md\b", r"](\1.html", text))
    for token, content in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", content.content.lower()).replace(" ", "-"))
    title = html.escape(tokens[1].content)
    body = parser.renderer.render(tokens, parser.options, {})
    head = f'<meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}</body></html>\n'


def main(docs: Path, target: Path) -> None:
    shutil.copytree(docs / "images", target / "images")
    for page in docs.glob("*.md"):
        (target / f"{page.stem}.html").write_text(render(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
