import pytest


@pytest.fixture
def log_of(command):
    def run(keys):
        status, _, log = command("-c", "empty.py", **keys)
        assert status == 0, log
        return log

    return run
