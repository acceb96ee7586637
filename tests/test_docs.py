"""Every ```console block of the README and the manual is run, page by page in an empty folder.

A line that starts with "$ " is a command, and "# exit 2" at its end expects that status. Each line of output that the
page shows must appear, in order. Runs of spaces count as one, and "..." stands for anything.
"""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass
class Command:
    text: str
    status: int
    shown: list[str] = field(default_factory=list)


def commands_of(page):
    commands = []
    for block in re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        lines = iter(block.replace("\\\n", " ").splitlines())
        assert block.startswith("$ "), block
        for line in lines:
            if not line.startswith("$ "):
                commands[-1].shown.append(line)
                continue
            text, status = re.fullmatch(r"\$ (.*?)(?:\s+# exit (\d+))?", line).groups()
            if end := re.search(r"<<'(\w+)'$", text):
                text = "\n".join([text, *iter(lines.__next__, end[1]), end[1]])
            commands.append(Command(text, int(status or 0)))
    return commands


def first_missing(shown, output):
    lines = (" ".join(line.split()) for line in output.splitlines())
    for line in filter(str.strip, shown):
        pattern = ".*".join(re.escape(part.strip()) for part in " ".join(line.split()).split("..."))
        if pattern != ".*" and not any(re.fullmatch(pattern, printed) for printed in lines):
            return line
    return None


def run(command, cli):
    """Return the status and the output, notes first. Only what needs a shell gets one."""
    if command.startswith("symbio ") and not re.search(r"\s(\||>>?|<|&&)\s|\*", command):
        done = cli(*shlex.split(command, comments=True)[1:])
        return done.status, done.err + done.out
    clingo = f'clingo() {{ {shlex.quote(sys.executable)} -m clingo "$@"; }}\n'
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-c", clingo + command], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    return done.returncode, done.stderr + done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_the_page_shows_what_its_commands_print(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in commands_of(page.read_text(encoding="utf-8")):
        status, output = run(command.text, cli)
        assert status == command.status, f"$ {command.text}\n{output}"
        missing = first_missing(command.shown, output)
        assert missing is None, f"$ {command.text}\ndoes not print: {missing}\nbut:\n{output}"


def test_every_link_within_the_manual_leads_somewhere():
    broken = []
    for page in [*PAGES, *ROOT.glob("symbio/learned/shipped/*.md"), *ROOT.glob("kb/*/README.md")]:
        for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if heading and target.exists() else []
            anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
            if not target.exists() or (heading and heading not in anchors):
                broken.append(f"{page.name}: {file}#{heading}")
    assert not broken


def test_a_line_that_is_wrong_or_out_of_order_is_noticed():
    output = "one   1\ntwo 2\nthree 3\n"
    assert first_missing(["one 1", "...", "thr... 3"], output) is None
    assert first_missing(["two 2", "one 1"], output) == "one 1"
    assert first_missing(["two"], output) == "two"
