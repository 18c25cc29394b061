import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def test_the_scoring_recipe_lacks_only_torch_and_pyro():
    lines = (ROOT / "requirements-scoring.txt").read_text("utf-8").splitlines()
    wanted = {each for each in PROJECT["project"]["dependencies"] if not each.startswith(("torch", "pyro"))}
    assert {line for line in lines if not line.startswith("#")} == wanted


def test_every_package_is_shipped():
    found = {".".join(file.parent.relative_to(ROOT).parts) for file in ROOT.glob("lexfuse/**/__init__.py")}
    assert found == set(PROJECT["tool"]["setuptools"]["packages"]) - {"lexfuse.adapters"}
