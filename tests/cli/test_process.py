"""What only a real process shows: signals, full disks, pipes, locales and terminals."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.formats.library import library_files

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")

PNET = [sys.executable, "-m", "perceptron_net"]
PATIENCE = 300  # Seconds, enough for a busy machine to compile the search on its first run.


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, prelude="", env=None):
    """Runs the command in a new process, after the Python statements in `prelude`."""
    script = f"{prelude}\nfrom perceptron_net.cli.main import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", script, *words],
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )


@contextmanager
def on_a_terminal(*words):
    """The running command, and a function that waits for it to show some text."""
    screen, device = pty.openpty()
    process = subprocess.Popen(
        [*PNET, *words],
        stderr=device,
        env=os.environ | {"TERM": "xterm", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"},
        # A test run that was started in the background ignores Ctrl-C, and children inherit that.
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    )
    os.close(device)

    def shows(text, seconds):
        seen = b""
        with suppress(OSError):  # The terminal closes when the process ends.
            while text.encode() not in seen and select.select([screen], [], [], seconds)[0]:
                seen += (more := os.read(screen, 4096))
                if not more or len(seen) > 1000 * seconds:  # A bar can go on for ever.
                    break
        return text.encode() in seen

    try:
        yield process, shows
    finally:
        process.kill()
        process.wait()
        os.close(screen)


@pytest.mark.parametrize(
    ("words", "bar", "stop"),
    [
        (["count", "c.yaml", "--samples", str(10**15)], "Counting", "SIGTERM"),
        (["table", "c.yaml", "--set", "a=1"], "Writing", "SIGHUP"),
        (["tolerance", "c.yaml", "--trials", str(10**9)], "Trying", "SIGINT"),
        (["synth", "c.yaml", "--max-fanin", "3", "--effort", "10000"], "Synthesising", "SIGINT"),
    ],
)
def test_long_work_shows_a_bar_and_stops_at_ctrl_c(words, bar, stop):
    pn.save(pn.make("adder", 27), "c.yaml")
    Path("out.yaml").write_text("old")
    with on_a_terminal(*words, "-o", "out.yaml") as (process, shows):
        assert shows(bar, PATIENCE)
        process.send_signal(signal.Signals[stop])
        assert shows("Interrupted.", 10)
        assert process.wait(10) == 130
    assert sorted(os.listdir()) == ["c.yaml", "out.yaml"]
    assert Path("out.yaml").read_text() == "old"


@pytest.mark.parametrize("words", [["table", "alu", "-o"], ["convert", "alu"]])
def test_a_full_disk_leaves_the_old_file(words):
    Path("out.yaml").write_text("old")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    result = run(*words, "out.yaml", prelude=full, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (result.returncode, result.stderr) == (
        2,
        "out.yaml: cannot be written: File too large.\n",
    )
    assert (os.listdir(), Path("out.yaml").read_text()) == (["out.yaml"], "old")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
def test_a_full_disk_behind_standard_output_is_an_error():
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*PNET, "info", "nand"], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"output: No space left on device.\n")


def test_a_reader_that_has_had_enough_ends_a_table_quietly():
    pn.save(pn.make("adder", 12), "c.yaml")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PNET, "table", "c.yaml"], **pipes) as process:
        assert process.stdout.readline().split() == b"a b cin | sum cout".split()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)


def shell(line, **env):
    """Runs a line of bash, in which `pnet` is the command."""
    script = f'pnet() {{ {shlex.join(PNET)} "$@"; }}; set -o pipefail; {line}'
    return subprocess.run(
        ["bash", "-c", script], env=os.environ | env, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("pnet equiv xor or | true", 1, ""),
        ("pnet equiv xor or -o /dev/stdout | true", 1, ""),
        ("pnet equiv xor missing 2>&1 | true", 2, ""),
        ("pnet equiv xor 2>&1 | true", 2, ""),
        ("pnet equiv xor or 2>&-", 1, ""),
        ("pnet table xor >&-", 2, "output: Bad file descriptor.\n"),
        ("pnet table xor -o t.csv >&- <&- 2>&- && test -s t.csv", 0, ""),
        ("ulimit -f 10; pnet make adder 200 > f.yaml", 2, "output: File too large.\n"),
    ],
)
def test_a_failed_stream_never_passes_for_success(line, status, said):
    result = shell(line, PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1")
    assert result.returncode == status
    assert result.stderr.startswith(said)
    assert "Traceback" not in result.stderr


def test_a_closed_pipe_skips_no_file():
    Path("rows.csv").write_text("x,y\n40,0\n41,1\n")
    assert shell("pnet train rows.csv --trace -o gate.yaml 2>&1 | true").returncode == 0
    assert pn.simulate("gate.yaml", {"x": 41}) == {"y": 1}


@pytest.mark.parametrize("words", ["-o /dev/stdout >> log", "-o /dev/fd/3 3>> log"])
def test_a_stream_that_is_open_already_is_appended_to(words):
    Path("log").write_text("before\n")
    shell(f"pnet table not --format csv {words}")
    assert Path("log").read_text().startswith("before\nx")


def test_a_table_on_standard_input_is_not_replaced():
    Path("t.csv").write_text("x1,x2\n1,1\n")
    assert shell("pnet simulate and --data - -o t.csv < t.csv").returncode == 2
    assert Path("t.csv").read_text() == "x1,x2\n1,1\n"


def test_a_terminal_gets_names_as_text_even_in_csv():
    Path("c.yaml").write_text('{inputs: ["\\e[2Ja"], outputs: {y: "\\e[2Ja"}}')
    screen, device = pty.openpty()
    subprocess.run([*PNET, "table", "c.yaml", "--format", "csv"], stdout=device, check=True)
    shown = os.read(screen, 4096)
    assert rb"\u001b[2Ja" in shown and b"\x1b" not in shown


def test_names_and_paths_where_python_is_held_to_ascii():
    Path("né.yaml").write_text("{inputs: [é], outputs: {进位: é}}", "utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("simulate", "né.yaml", "é=1", env=locale).stdout == "进位 = 1\n"
    assert run("convert", "né.yaml", "copy.yaml", env=locale).returncode == 0
    assert pn.load("copy.yaml") == pn.load("né.yaml")


def test_names_and_paths_in_the_c_locale():
    folder = Path("données à moi")
    folder.mkdir()
    (folder / "né.yaml").write_text(
        "{inputs: [é], outputs: [进位], units: {进位: {gate: not, inputs: é}}}", "utf-8"
    )
    (folder / "ça.yaml").write_text(
        "{inputs: [ü], outputs: [进位], units: {进位: {use: né, inputs: ü}}}", "utf-8"
    )
    source, locale = str(folder / "ça.yaml"), {"LC_ALL": "C"}
    assert run("simulate", source, "ü=0", env=locale).stdout == "进位 = 1\n"
    assert run("table", source, "-o", "表.csv", env=locale).returncode == 0
    assert Path("表.csv").read_text("utf-8-sig") == "ü,进位\n0,1\n1,0\n"
    assert "'ü'" in run("simulate", source, env=locale).stderr


def test_an_install_that_cannot_be_written(tmp_path):
    # Permissions do not bind every user, so files stand where the cache folders would be made.
    package = tmp_path / "site" / "perceptron_net"
    shutil.copytree(Path(pn.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(
        library_files()["nand"].parent, package / "formats/circuits", dirs_exist_ok=True
    )
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    Path("home").touch()
    Path("site/loop.py").write_text("def double(n):\n    return 2 * n\n")
    Path("site/__pycache__").touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "home"))
    prelude = (
        "import loop, perceptron_net.numeric.compiling as compiling\n"
        f"assert compiling.__file__.startswith({str(package)!r})\n"
        "assert compiling.entry_point(loop.double)(21) == 42"
    )
    before = set(tmp_path.rglob("*"))
    result = run(
        "count", "xor", "--samples", str(10**8), "--json",
        prelude=prelude, env=homes | {"PYTHONPATH": str(package.parent)},
    )  # fmt: skip
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout)["ones"]["y"] == pytest.approx(10**8 / 2, rel=1e-3)
    assert set(tmp_path.rglob("*")) == before


def test_ctrl_c_inside_a_finaliser_is_not_lost():
    script = """
import time
from perceptron_net.cli.main import main
from perceptron_net.api import files

class Interrupted:
    def __del__(self):
        raise KeyboardInterrupt

def slow_library():
    Interrupted()
    for _ in range(300):
        time.sleep(0.1)

files.library = slow_library
main(["list"])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")


def test_ctrl_c_inside_generated_code_still_exits_130():
    # Dataclasses are made with exec, so this is where Ctrl-C during an import may land.
    Path("interrupted.py").write_text("""
from perceptron_net.cli.main import main
from perceptron_net.api import files

files.library = lambda: exec("import signal; signal.raise_signal(signal.SIGINT)")
main(["list"])
""")
    result = subprocess.run(
        [sys.executable, "-m", "interrupted"],
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")
