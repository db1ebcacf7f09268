import pytest

from tests.server.stand_in import Parts


@pytest.fixture
def start(tmp_path, caplog):
    """Starts a server round the stand-in model. Given the same store again, it restarts it."""
    caplog.set_level("INFO", "nmt_keras_ol.server")
    running = {}

    def start(store="store", **options):
        if store in running:
            running.pop(store).close()
        running[store] = Parts(tmp_path / store, **options)
        return running[store]

    yield start
    for parts in running.values():
        parts.close()
