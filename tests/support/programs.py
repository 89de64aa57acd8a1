"""Other programs that tests need."""

import os
import shutil

import pytest


def require(*programs, find=shutil.which):
    """Skip the test without them, except in CI, which installs them all."""
    for program in programs:
        if not find(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
