"""The manual's examples run, in order, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from workbench.jam.songs import DEMO
from workbench.speech.model import SAMPLE

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def examples(page):
    """(language, text) of each Python block, and of each shell line that calls `workbench`."""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if language == "python":
            yield language, block
        elif language == "sh":
            lines = block.replace("\\\n", " ").splitlines()
            yield from ((language, line) for line in lines if line.startswith("workbench "))


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if any(examples(page))])
def test_examples_run(name, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "speech.wav")
    shutil.copy(DEMO, "song.mid")
    namespace = {}
    for language, text in examples(PAGES[name]):
        if language == "python":
            exec(text, namespace)
        else:
            status, _, error = command(*shlex.split(text, comments=True)[1:])
            assert status == 0, f"{text}\n{error}"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[name].read_text())
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
