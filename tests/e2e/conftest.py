import pytest

from harness import Dejalog


@pytest.fixture
def dejalog(tmp_path):
    program = Dejalog(tmp_path / "home")
    yield program
    program.close()
