import httpx
import pytest

from wolfcast.demo.launch import free_port, serving
from wolfcast.errors import ConflictError


def test_another_service_on_the_port_is_never_taken_for_ours(url, tmp_path):
    port = httpx.URL(url).port
    assert free_port(port) != port
    with pytest.raises(ConflictError, match="did not start"), serving(tmp_path / "demo", port):
        pass
