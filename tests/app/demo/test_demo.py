import re
import shlex
import subprocess
import sys

import httpx
import pytest

from wolfcast.demo.simulation import simulate


def test_the_demo_trains_predicts_and_serves_apart_from_the_users_store(tmp_path, monkeypatch):
    folder, scratch = tmp_path / "my data", tmp_path / "scratch"
    folder.mkdir()
    scratch.mkdir()
    for name, table in zip(("stations", "observations"), simulate(2, 150), strict=True):
        table.to_csv(folder / f"{name}.csv", index=False)
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("WOLFCAST_DATABASE_URL", f"sqlite:///{tmp_path}/own.sqlite")
    monkeypatch.setenv("WOLFCAST_DATA_DIR", str(tmp_path / "own"))
    command = [sys.executable, "-m", "wolfcast", "demo", "--port", "0", "--data", folder]

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            output = ""
            while "Serving at" not in output:
                line = demo.stdout.readline()
                assert line, output
                output += line
            urls = [shlex.split(line)[1] for line in re.findall(r"curl .*", output)]
            replies = [httpx.get(url, trust_env=False).raise_for_status() for url in urls]
        finally:
            demo.terminate()

    assert re.search(r"SIM01 .* pm10 .* forecast \+3", output)
    models = replies[-1].json()["items"]
    assert {m["algorithm"] for m in models if m["live"]} == {"mgwo-dbn", "bgwo-dnn"}
    assert not list(tmp_path.glob("own*")) and not list(scratch.glob("wolfcast-demo-*"))
    with pytest.raises(httpx.ConnectError):
        httpx.get(urls[0], trust_env=False)
