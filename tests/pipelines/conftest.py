import pytest

from tests.pipelines.mock_server import MockServer, write_certificate


@pytest.fixture
def server():
    with MockServer().start() as running:
        yield running


@pytest.fixture
def certificate(tmp_path):
    return write_certificate(tmp_path / "server.pem")


@pytest.fixture
def tls_server(certificate):
    with MockServer(certificate).start() as running:
        yield running
