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
        [*COMMAND, "related", wiki, "--text-file", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it.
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
