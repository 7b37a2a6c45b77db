"""The examples in the docs run and give what they show; the links lead somewhere."""

import doctest
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/reference.md", "docs/your-data.md"])
def test_examples(page):
    examples = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    session = doctest.DocTestParser().get_doctest("\n".join(examples), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert attempted > 0
    assert failed == 0


def test_the_reference_names_every_public_name():
    import gpcore

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [n for n in gpcore.__all__ + gpcore.kernels.__all__ if f"`{n}" not in reference] == []


def test_every_benchmark_has_a_place_for_its_table_and_every_table_a_benchmark():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "benchmarks").glob("*.py"))
    written = set(re.findall(r'publish\(\s*"(.+?)",\s*"(.+?)"', code))
    places = {
        (p.name, s) for p in PAGES for s in re.findall("<!-- /(.+?) -->", p.read_text("utf-8"))
    }
    assert ("comparison.md", "footprint") in written == places


def test_the_version_is_the_changelogs_latest():
    """pip keeps what is installed from a git URL, unless the version has changed."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    latest = re.search("(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[1]
    assert project["version"] == latest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    links = re.findall(r"\]\(([^)#\s]+)", page.read_text("utf-8"))
    assert [link for link in links if "://" not in link and not (page.parent / link).exists()] == []
