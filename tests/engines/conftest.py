import pytest

from freshsolve.engines import retries


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(retries, "_BACK_OFF", lambda state: 0.001)
