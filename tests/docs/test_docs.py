"""The manual's commands print what it shows, its C is the example's, and its links resolve."""

import re
import shutil
from urllib.parse import unquote, urlsplit

import pytest
import stage
from markdown_it import MarkdownIt
from support import EXAMPLES, TOP

PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]

# Commands that fetch, build or install Rowmill itself. tests/integration tries those.
SETS_UP = re.compile(r"(sudo|git clone|cd rowmill|\./autogen\.sh|make|(\S*/)?pip3?|\./dev)\b")


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page, language):
    return [each.content for each in parse(page) if each.type == "fence" and each.info == language]


def commands_of(block):
    lines = block.replace("./dev rowmill", "rowmill").replace("\\\n", "")
    return "\n".join(line for line in lines.splitlines() if not SETS_UP.match(line))


def session_of(page):
    """Each block of commands, with the output that a `text` block right after it shows, or None."""
    tokens = parse(page)
    return [
        (commands_of(each.content), after.content if after and after.info == "text" else None)
        for each, after in zip(tokens, [*tokens[1:], None], strict=True)
        if each.type == "fence" and each.info == "sh" and commands_of(each.content)
    ]


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_of([page for page in PAGES if session_of(page)])
def test_the_commands_run_and_print_what_is_shown(page, tmp_path):
    """A page's blocks are one shell session, at the top of a checkout."""
    checkout = tmp_path / "checkout"
    shutil.copytree(EXAMPLES, checkout / "data" / "examples", copy_function=shutil.copyfile)
    for folder in checkout.rglob(""):
        folder.chmod(0o755)
    env = {**stage.environment(tmp_path), "G_DEBUG": "fatal-warnings"}
    session = session_of(page)
    script = "\n".join(
        f"{{\n{commands}\n}} >{tmp_path}/{n}.out" for n, (commands, _) in enumerate(session)
    )
    stage.output(
        "bash",
        "-euxo",
        "pipefail",
        "-c",
        script,
        cwd=checkout,
        env=env,
        input="",
        errors="replace",
        timeout=300,
    )
    for n, (commands, shown) in enumerate(session):
        assert shown is None or (tmp_path / f"{n}.out").read_text() == shown, commands


def test_the_plugin_page_quotes_its_example():
    source = (EXAMPLES / "plugin" / "running-total.c").read_text()
    quotes = blocks(TOP / "docs" / "plugins.md", "c")
    assert quotes
    assert [quote for quote in quotes if quote not in source] == []


def anchors(page):
    """The anchors that forges make of a page's headings."""
    tokens = parse(page)
    found = set()
    for opening, heading in zip(tokens, tokens[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children).lower()
            anchor = plain = re.sub(r"[^\w -]", "", words).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{plain}-{repeats}"
            found.add(anchor)
    return found


def links(page):
    for token in parse(page):
        for part in [token, *(token.children or [])]:
            if part.type in ("link_open", "image"):
                yield part.attrs.get("href") or part.attrs["src"]
            elif part.type.startswith("html"):
                yield from re.findall(r'(?:href|src|srcset)="([^"]*)"', part.content)


def resolves(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = (page.parent / unquote(url.path)).resolve() if url.path else page
    if not (target.is_relative_to(TOP) and target.exists()):
        return False
    return not url.fragment or unquote(url.fragment) in anchors(target)


@each_of(PAGES)
def test_the_links_resolve(page):
    assert [link for link in links(page) if not resolves(page, link)] == []
