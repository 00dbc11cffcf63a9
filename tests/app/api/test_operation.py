import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from prometheus_client.parser import text_string_to_metric_families

from wolfcast.store.jobs import jobs


def samples(client):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
    }


def test_ready_needs_the_broker(client_with, redis_server):
    client = client_with(broker_url=redis_server.url)
    assert client.get("/ready").json() == {"status": "ok", "database": "ok", "broker": "ok"}
    redis_server.stop()
    reply = client.get("/ready")
    assert (reply.status_code, reply.json()["code"]) == (503, "broker_unavailable")


def test_latency_is_counted_by_route_and_not_by_path(client):
    for path in ("/jobs/a", "/jobs/b", "/made-up"):
        client.get(path)
    counts = {k[1:]: v for k, v in samples(client).items() if k[0].endswith("seconds_count")}
    assert counts == {("GET", "/jobs/{id}", "404"): 2, ("GET", "none", "404"): 1}


def test_gauges_show_the_queue_and_the_data(client, database):
    now = datetime.now(UTC)
    row = {"kind": "optimize", "lane": "heavy", "request": {}, "progress": {}, "files": []}
    with database.write() as connection:
        for state, hours in [("queued", 1), ("failed", 9)]:
            created = now - timedelta(hours=hours)
            connection.execute(
                jobs.insert(), row | {"id": state, "state": state, "created_at": created}
            )
    client.post("/stations", json={"station": "A", "timezone": "UTC"})
    day = now.date() - timedelta(3)
    client.post("/observations", json=[{"station": "A", "date": str(day), "pm25": 9}])

    found = samples(client)
    assert [found["wolfcast_jobs", state] for state in ("queued", "running", "failed")] == [1, 0, 1]
    assert 3600 <= found["wolfcast_queue_age_seconds",] < 7200
    assert found["wolfcast_data_age_days", "pm25"] == 3


def test_a_plain_request_id_is_kept_and_any_other_replaced(client):
    def answered(identifier):
        return client.get("/health", headers={"X-Request-ID": identifier}).headers["x-request-id"]

    assert answered("trace-7") == "trace-7"
    assert answered('a "b"').isalnum()


def test_log_lines_are_json_with_ids_and_no_credentials():
    program = """
import logging, structlog
from wolfcast.logs import configure_logging
configure_logging()
structlog.contextvars.bind_contextvars(job_id="7")
logging.getLogger("celery").warning("lost %s", "redis://:s3@cret@redis:6379/0")
try:
    raise ValueError("GET https://source.example/a?apikey=s3cret&day=1, Bearer s3cret")
except ValueError:
    structlog.get_logger().exception("two\\nlines")
"""
    log = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    first, second = map(json.loads, log.splitlines())
    assert first["event"] == "lost redis://:***@redis:6379/0"
    assert first["job_id"] == second["job_id"] == "7"
    assert "apikey=***&day=1" in second["exception"]
    assert "cret" not in log


def test_every_route_is_described_with_its_errors(client):
    document = client.get("/openapi.json").json()
    assert "ValidationError" not in json.dumps(document)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            # FastAPI makes a summary of the function's name where none is given.
            assert not operation["summary"].istitle(), path
            failures = [reply for status, reply in operation["responses"].items() if status >= "4"]
            assert failures
            assert all(list(reply["content"]) == ["application/problem+json"] for reply in failures)
