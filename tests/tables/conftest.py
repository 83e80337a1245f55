import pytest

from nsl.datasets.tables.read import read_table


@pytest.fixture
def opened(tmp_path):
    """Save text or bytes as a file, and read it."""

    def save_and_read(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, name)

    return save_and_read


@pytest.fixture
def column(opened):
    """Read a file whose column "x" holds the given cells, from row 2 on."""

    def read(*cells, name="x", delimiter=","):
        rows = [f'"{cell}"{delimiter}k' for cell in cells]
        return opened("\n".join([f"{name}{delimiter}other", *rows]))

    return read
