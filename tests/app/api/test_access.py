import re

import pytest
from fastapi.routing import iter_route_contexts
from pydantic import ValidationError

from wolfcast.api.access import check_listening
from wolfcast.errors import InvalidError
from wolfcast.settings import Settings

KEYS = {"api_key": "write-key", "read_key": "read-key"}
# Listed here as well, so that opening a route takes two edits.
OPEN = {"/health", "/", "/docs", "/openapi.json"}
STATION = {"station": "A"}


def routes(client):
    """Every method and path, also those that the reference leaves out."""
    found = [
        (method, re.sub(r"\{.*?\}", "1", route.path))
        for route in iter_route_contexts(client.app.routes)
        for method in route.methods or ()
    ]
    assert {("GET", "/metrics"), ("POST", "/observations"), ("DELETE", "/stations/1")} <= set(found)
    return found


def reads(method, path):
    return method in ("GET", "HEAD") or (method, path) == ("POST", "/predict")


@pytest.mark.parametrize(
    ("public", "key", "on_read", "on_write"),
    [
        (False, None, 401, 401),
        (False, "wrong", 401, 401),
        (False, "read-key", None, 403),
        (False, "write-key", None, None),
        (True, None, None, 401),
    ],
)
def test_every_route_with_each_key(client_with, public, key, on_read, on_write):
    client = client_with(**KEYS, public_read=public)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    for method, path in routes(client):
        status = client.request(method, path, headers=headers).status_code
        expected = None if path in OPEN else on_read if reads(method, path) else on_write
        assert (status if status in (401, 403) else None) == expected, (method, path)
        assert status < 500, (method, path)


def test_the_reference_loads_without_a_key_and_from_this_server_alone(client_with):
    client = client_with(**KEYS)
    addresses = re.findall(r'(?:src|href)="(.*?)"', client.get("/docs").text)
    assert len(addresses) == 3
    assert all(a.startswith("/static/") and client.get(a).is_success for a in addresses)


def test_an_empty_token_does_not_match_an_unset_read_key(client_with):
    reply = client_with(api_key="write-key").get("/jobs", headers={"Authorization": "Bearer "})
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("[::1]", 200),
        ("air.example", 403),
        ("localhost.example:8000", 403),
        ("127.0.0.1.example", 403),
    ],
)
def test_without_a_key_only_loopback_names_are_answered(client, host, status):
    assert client.get("/jobs", headers={"Host": host}).status_code == status


def test_with_a_key_any_name_is_answered(client_with):
    headers = {"Host": "air.example", "Authorization": "bearer write-key"}
    assert client_with(**KEYS).get("/jobs", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("headers", "stored"),
    [
        ({}, True),
        ({"Origin": "http://localhost"}, True),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "http://localhost"}, True),
        ({"Origin": "https://other.example"}, False),
        ({"Origin": "http://localhost:3000"}, False),
        ({"Origin": "null"}, False),
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
    ],
)
def test_another_sites_page_cannot_write(client, headers, stored):
    reply = client.post("/stations", json=STATION, headers=headers)
    assert reply.status_code == (200 if stored else 403)
    assert client.get("/stations/A").is_success == stored


def test_listening_beyond_loopback_needs_a_key():
    check_listening("127.0.0.1", Settings())
    check_listening("0.0.0.0", Settings(api_key="key"))
    for address in ("0.0.0.0", "::", "", "192.0.2.1"):
        with pytest.raises(InvalidError, match="WOLFCAST_API_KEY"):
            check_listening(address, Settings())


@pytest.mark.parametrize(
    "keys", [{"read_key": "s3cret"}, {"read_key": "s3cret", "api_key": "s3cret"}, {"api_key": " "}]
)
def test_keys_that_would_protect_nothing_are_refused(keys):
    with pytest.raises(ValidationError, match="WOLFCAST_API_KEY") as refusal:
        Settings(**keys)
    assert "s3cret" not in str(refusal.value)
