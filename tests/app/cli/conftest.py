import json

import pytest
from typer.testing import CliRunner

from wolfcast.cli.main import app


@pytest.fixture
def wolfcast(url):
    """Run a command against the service at `url`, and check its exit code."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(
            app, list(map(str, arguments)), env={"WOLFCAST_URL": url}, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run
