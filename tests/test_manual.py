"""The commands of the README and of the client's page, run as they are written."""

import os
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

from wolfcast.demo.launch import free_port
from wolfcast.demo.simulation import simulate

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_from_a_folder_of_old_files_to_a_forecast(tmp_path):
    (tmp_path / "my-data").mkdir()
    tables = simulate(stations=1, days=60, end=date(2024, 12, 31))
    for name, table in zip(("stations", "observations"), tables, strict=True):
        table[table.columns[:5]].to_csv(tmp_path / "my-data" / f"{name}.csv", index=False)
    # The first block installs and starts the demo, which have tests of their own.
    _, commands, routes = blocks("README.md", "sh")
    (python,) = blocks("docs/client.md", "python")
    port = free_port()
    script = "\n".join(
        [
            "set -e; trap 'kill $!; wait' EXIT",
            commands.partition("\n")[2].replace("serve &", f"serve --port {port} 2>serve.log &"),
            routes.replace("curl", "curl -sS --fail-with-body").replace("8000", str(port)),
        ]
    )
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "WOLFCAST_DATA_DIR": str(tmp_path / "store"),
        "WOLFCAST_URL": f"127.0.0.1:{port}",
        "STATION": "SIM01",
        "DATE": "2025-01-02",
    }
    # The example's own network and search would take a minute.
    small = python.replace("simulate()", "simulate(1, 60)").replace(
        '"pm25")', '"pm25", "lightgbm")'
    )
    (tmp_path / "example.py").write_text(small + "print(hindcasts['lead'].tolist())\n")
    script += '\nwolfcast jobs cancel "$(wolfcast jobs --json | grep -oP -m1 \'"id": "\\K\\w+\')"'
    done = subprocess.run(
        ["bash", "-c", f"{script}\npython example.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"SIM01 +2025-01-01 +pm25 .* forecast \+1", done.stdout)
    assert '"kind":"forecast","lead":2' in done.stdout
    assert done.stdout.endswith("[3]\n")


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            assert not anchor or anchor in anchors(linked), (page.name, target, anchor)
