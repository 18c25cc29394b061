import pytest

import lexfuse


@pytest.fixture
def lexica(fixtures):
    return fixtures / "lexica"


@pytest.fixture(scope="session")
def labels():
    """Convert, and give each word's label."""

    def read(sources, **options):
        rows = lexfuse.convert(sources, **options).to_pylist()
        return {row["word"]: [round(value, 4) for value in row["label"]] for row in rows}

    return read


@pytest.fixture
def saved(tmp_path):
    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
