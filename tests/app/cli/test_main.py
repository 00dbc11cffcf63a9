import subprocess
import sys

from wolfcast.demo.launch import free_port


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "wolfcast", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"fastapi", "httpx", "numpy", "pydantic", "rich", "sqlalchemy"}


def test_no_service_is_one_line_of_advice(wolfcast):
    output = wolfcast("models", "--url", f"127.0.0.1:{free_port()}", code=1)
    assert "wolfcast serve" in output
    assert output.count("\n") == 1


def test_a_bad_setting_is_named(wolfcast, monkeypatch):
    monkeypatch.setenv("WOLFCAST_THREADS", "many")
    assert wolfcast("migrate", code=1).startswith("Error: WOLFCAST_THREADS: ")


def test_empty_lists_say_what_to_do(wolfcast):
    assert "wolfcast optimize" in wolfcast("models")
    assert "wolfcast optimize" in wolfcast("jobs")
    assert wolfcast("jobs", "--json") == []


def test_an_address_before_the_subcommand_is_not_dropped(wolfcast):
    address = f"127.0.0.1:{free_port()}"
    assert address in wolfcast("models", "--url", address, "remove", "pm25", 1, code=1)
