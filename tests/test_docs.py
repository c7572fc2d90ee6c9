"""The manual's code runs as it is written, and its links lead somewhere."""

import json
import pathlib
import re
import runpy

import pytest

import vrdjax

ROOT = pathlib.Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("vrdjax/models/*/*.md")])


def test_the_tutorial_learns_its_labels(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    names = {}
    for cell in json.loads((ROOT / "docs/tutorial.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    found = {(r.subject.id, r.predicate, r.object.id): (r.begin, r.end) for r in names["relations"]}
    true = {tuple(row[1:4]): pytest.approx(tuple(row[4:]), abs=20) for row in names["labels"]}
    assert found == true


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_first_python_lines_print_what_the_page_shows(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    pattern = r"```python\n(.*?)```\s+```text\n(.*?)```"
    code, shown = re.search(pattern, (ROOT / page).read_text(), re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == shown


def test_the_reference_is_current_and_whole(capsys):
    names = runpy.run_path(str(ROOT / "docs/reference.py"), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs/api.md").read_text(), "run `make reference`"
    assert sorted(" ".join(names["SECTIONS"].values()).split()) == sorted(vrdjax.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
