"""Runs the manual's examples, a page at a time in a scratch folder, and checks that the manual leaves nothing out."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from typer.main import get_command

import strudel
from strudel.cli import commands, main

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
"""A command, and the output that is shown under it."""


def output_of(command, capfd, monkeypatch):
    """A plain call of Strudel runs in this process, which is much quicker. A shell takes any other."""
    command = command.replace("\\\n", " ")
    words = shlex.split(command, comments=True)
    capfd.readouterr()
    if words[0] == "strudel" and not re.search(r"[|<>;&*$]", command):
        monkeypatch.setattr(sys, "argv", words)
        with warnings.catch_warnings(), pytest.raises(SystemExit) as end:
            main()
        status = end.value.code
    else:
        if not shutil.which("sh"):
            pytest.skip("this example needs a POSIX shell")
        script = f'strudel() {{ {shlex.quote(sys.executable)} -m strudel "$@"; }}\n{command}'
        status = subprocess.run(["sh", "-c", script], check=False).returncode
    output = "".join(capfd.readouterr())
    assert not status, f"{command}\n{output}"
    return output


def is_shown(line, output):
    """The manual may leave out rows, columns and ends of lines, but its words must be those of one printed line."""
    words = re.findall(r"[^\s.…]+", re.sub(r"[\d.,]+ (s|MB)\b", "", line))
    return re.search("(?m)^" + "".join(f"(?>.*?{re.escape(word)})" for word in words), output)


@pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if EXAMPLE.search(text)])
def test_examples_run(page, tmp_path, monkeypatch, capfd):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, code in EXAMPLE.findall(PAGES[page]):
        if kind == "python":
            exec(compile(code, page, "exec"), names)
            continue
        assert code.startswith("$ "), code
        for command, shown in STEP.findall(code):
            output = output_of(command, capfd, monkeypatch)
            assert [line for line in shown.splitlines() if not is_shown(line, output)] == [], f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / (file or Path(page).name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def named(group, before=""):
    for name, command in group.commands.items():
        yield from named(command, f"{name} ") if hasattr(command, "commands") else [(before + name, command)]


COMMANDS = dict(named(get_command(commands())))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_gives_each_command_exactly_its_options(name):
    rows = re.findall(r"(?m)^\| (.*?) \|(.*)\|$", PAGES["docs/reference.md"])
    listed = next(cells for title, cells in rows if re.match(rf"`{name}[ `]", title)).partition("|")[2]
    for group in re.findall(r"\*(\w+)\*", listed):
        listed += next(cells for title, cells in rows if title == f"*{group}*")
    options = {min(each.opts, key=len) for each in COMMANDS[name].params if each.opts[0].startswith("-")}
    assert set(re.findall(r"`(--?[a-z-]+)", listed)) == options


def test_the_reference_names_every_python_call():
    text = PAGES["docs/reference.md"]
    own = re.findall(r"def ([a-z]\w*)", inspect.getsource(strudel.Model))
    methods = [f"model.{name}" for name in own if name != "shown"]
    measures = [f"evaluate.{name}" for name in strudel.evaluate.__all__ if name.islower()]
    assert [name for name in [*strudel.__all__, *methods, *measures] if not re.search(rf"`{name}\b", text)] == []
    for owner, name, listed in re.findall(r"`(?:(\w+)\.)?(\w+)\(([^`]*)\)`", text):
        call = getattr(strudel.Model if owner == "model" else getattr(strudel, owner) if owner else strudel, name)
        parameters = [each for each in inspect.signature(call).parameters if each != "self"]
        assert re.findall(r"\w+", re.sub(r"=[^,]*", "", listed)) == parameters, name


def test_the_model_format_names_every_member_and_column(demo):
    members = {name: re.split("[./]", name)[0] for name in demo.archive.names()}
    tables = [demo.archive.table(name.removesuffix(".parquet")) for name in members if name.endswith(".parquet")]
    facts = demo.manifest
    names = {*members.values(), *(column for table in tables for column in table.columns)}
    names |= {*facts, *facts["settings"], *facts["totals"], *facts["inputs"][0]}
    assert {name for name in names if not re.search(rf"`{name}\b", PAGES["docs/model-format.md"])} == set()


def test_every_public_name_can_be_the_first_that_is_used():
    code = """if True:
        import importlib, sys, strudel
        for name in strudel.__all__:
            for module in [each for each in sys.modules if each.startswith("strudel") and each != "strudel._core"]:
                del sys.modules[module]
            getattr(importlib.import_module("strudel"), name)
    """
    subprocess.run([sys.executable, "-c", code], check=True)
