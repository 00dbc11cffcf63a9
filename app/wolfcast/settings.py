"""Settings, read from `WOLFCAST_*` variables."""

import os
from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    """Everything an operator can set. An empty variable counts as unset."""

    model_config = SettingsConfigDict(env_prefix="WOLFCAST_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: Path.home() / ".local/share/wolfcast")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    threads: int = Field(default_factory=lambda: os.cpu_count() or 1, ge=1)
    api_key: SecretStr | None = None
    read_key: SecretStr | None = None
    public_read: bool = False
    max_upload_mb: int = Field(default=2048, ge=1)
    standard: str = "us-epa"
    lease_seconds: float = Field(default=15, gt=0)
    max_queued_jobs: int = Field(default=200, ge=1)
