"""The manual's examples run as written, and its links and reference are current."""

import re
import shlex
from pathlib import Path

import pytest

from tests.support.site import Site

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# The other pages' examples install a package, need a server, or take a minute each.
RUN = "running-a-study games data influence poi diffusion imbalance roles validity"
GUIDES = ["README.md", *(f"docs/{name}.md" for name in RUN.split())]


def text_of(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", GUIDES)
def test_the_examples_run_in_their_order(page, tmp_path):
    ran = 0
    with Site(tmp_path) as site:
        for language, code in re.findall(r"```(\w+)\n(.*?)```", text_of(ROOT / page), re.DOTALL):
            if language == "toml":
                name = re.search(r'slug = "(.+)"', code)[1]
                (tmp_path / f"{name}.toml").write_text(code, encoding="utf-8")
            elif language == "python":
                (tmp_path / "example.py").write_text(code, encoding="utf-8")
                assert site.spawn("example").wait() == 0
            for line in re.findall(r"^swaylab (.*)", code, re.MULTILINE):
                ran += bool(site.run(*shlex.split(line, comments=True)))
    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = text_of(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_reference_is_what_the_command_prints(tmp_path):
    with Site(tmp_path, PYTHONUTF8="1") as site:
        assert site.run("reference") == text_of(ROOT / "docs" / "reference.md")
