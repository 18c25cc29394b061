"""An install for scoring alone has no torch."""

import subprocess
import sys

import pytest

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from lexfuse.cli import main
main()
"""


def fuse_without_torch(*arguments):
    return subprocess.run([sys.executable, "-c", WITHOUT_TORCH, "fuse", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("model", ["mean", "sentimerge"])
def test_the_untrained_models_need_none(cafe, model):
    done = fuse_without_torch(cafe, "--model", model)
    assert (done.returncode, done.stdout[:13]) == (0, "word\tpolarity")


def test_the_default_names_the_command_that_adds_it(cafe):
    done = fuse_without_torch(cafe)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "pip install pyro-ppl" in done.stderr
