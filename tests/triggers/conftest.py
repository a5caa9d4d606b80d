import pytest

from tests.triggers.serving import Serving


@pytest.fixture
def serving(ws):
    return Serving(ws)
