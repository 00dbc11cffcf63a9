"""Load a CSV file into Postgres with pandas. The table has no key, and nothing is checked."""

import time
from typing import Any

import pandas as pd
import sqlalchemy as sa
from exchange import answer


def load(file: str, url: str) -> dict[str, Any]:
    engine = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"))
    started = time.perf_counter()
    pd.read_csv(file).to_sql("observations", engine, index=False, chunksize=50_000)
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    answer(load)
