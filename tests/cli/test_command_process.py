"""What only a real process shows: imports, signals, pipes and encodings."""

import json
import os
import signal
import subprocess
import sys

import pytest

from seealso_cli.main import COMMANDS

COMMAND = [sys.executable, "-m", "seealso_cli"]


def imported_by(*arguments):
    run = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    lines = subprocess.run(run, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


@pytest.mark.parametrize("arguments", [["--help"], ["related", "--help"], ["demo", "--help"]])
def test_help_loads_no_large_library(arguments):
    modules = imported_by(*arguments)
    assert "click" in modules
    assert not modules & {"numpy", "grpc", "rich", "polars"}


def test_a_query_by_title_loads_nothing_that_only_builds_need(wiki):
    modules = imported_by("related", wiki, "Otter")
    assert "numpy" in modules
    assert not modules & {"zemberek", "sklearn", "polars", "matplotlib", "grpc"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(seealso, name):
    assert f" {name} " in seealso(name, "--help").stdout.splitlines()[0]


def test_a_mistyped_command_gets_an_offer(seealso):
    assert "Did you mean 'related'?" in seealso("relate", code=2).stderr


def test_a_closed_pipe_ends_quietly(wiki):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "related", wiki, "Otter"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_quietly(wiki, number, code):
    with subprocess.Popen(
        ["env", "--default-signal=INT", *COMMAND, "related", wiki, "--text-file", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdin.write(b"otter " * 100_000)  # More than a pipe holds: the command is reading.
        process.send_signal(number)
        _, errors = process.communicate()
    assert (process.returncode, errors) == (code, b"")


def test_piped_json_is_utf8_in_any_locale(awkward):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output(
        [*COMMAND, "related", awkward[0], "ışık", "--json"], env=ascii_only
    )
    assert json.loads(printed.decode())["id"] == "ışık"


def test_an_argument_that_is_not_text_is_refused(wiki):
    done = subprocess.run([*COMMAND, "related", wiki, b"\xff"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "is not text" in done.stderr


SWALLOWED_SIGNAL = """
import ctypes, signal, sys, time
from seealso_cli.stop_signals import ending_on_signals
signal.signal(signal.SIGINT, signal.default_int_handler)
with ending_on_signals():
    try:
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(int(sys.argv[1])))()
        exec(sys.argv[2])
    finally:
        print("cleaned up")
"""


@pytest.mark.parametrize("afterwards", ["time.sleep(600)", "raise RuntimeError"])
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_so_does_a_signal_in_a_callback_from_c(number, code, afterwards):
    run = [sys.executable, "-c", SWALLOWED_SIGNAL, str(int(number)), afterwards]
    done = subprocess.run(run, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (code, "cleaned up\n", "")
