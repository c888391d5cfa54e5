"""The examples of a release's manual, without its prose."""

import doctest
import json
import re
import shlex

from superfarmer_math.cli import main
from tests.places import ROOT


def write(folder):
    folder.mkdir()
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        blocks = re.findall(r"^```pycon\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        if blocks:
            (folder / f"{page.stem}.txt").write_text("".join(blocks), "utf-8")
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    commands = re.findall(r"^```console\n(.*?)^```", reference, re.M | re.S)
    (folder / "commands.console").write_text("".join(commands), "utf-8")
    cells = json.loads((ROOT / "docs" / "lesson.ipynb").read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    code.append((ROOT / "docs" / "lesson_answers.py").read_text("utf-8"))
    (folder / "lesson.cells").write_text("\n\n".join(code), "utf-8")


def check_commands(text, capsys):
    """Each `$ superfarmer` line of the text must print what stands below it."""
    examples = re.findall(r"^\$ superfarmer (.*)\n([^$`]*)", text, re.M)
    assert examples
    for line, shown in examples:
        assert main(shlex.split(line)) == 0
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
