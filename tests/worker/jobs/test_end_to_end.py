"""From real observations to predictions, on Postgres, Redis and a separate worker."""

import numpy as np

from tests.support.service import distributed
from wolfcast.client import Client

SMALL = {"train_until": "2016-02-29", "population": 4, "iterations": 2}
NETWORK = {"layers": 1, "nodes": 16, "epochs": 5, "min_updates": 300, "max_rows": 3000}


def test_beijing_is_imported_trained_and_predicted(shared, tmp_path, postgres_url, redis_url):
    with distributed(tmp_path, postgres_url, redis_url) as service, Client(service.url) as client:
        client.add_folder(shared / "data/beijing")
        algorithms = {"pm25": "mgwo-dbn", "pm10": "bgwo-dnn"}
        jobs = [client.optimize(*pair, **SMALL, parameters=NETWORK) for pair in algorithms.items()]
        for job in jobs:
            result = client.wait(job, timeout=240)["result"]
            assert (result["version"], result["promoted"]) == (1, True)

        station = client.stations()["station"][0]
        answers = client.predict(station, "2016-12-20")["predictions"]
        assert {each["pollutant"]: each["model"]["algorithm"] for each in answers} == algorithms
        later = client.series("2016-03-01", "2017-02-28", kind="satellite")

    assert np.isfinite(later["value"]).all()
    assert (later["value"] >= 0).all()
    assert not later["in_sample"].any()
    assert set(later["pollutant"]) == algorithms.keys()
    for _, rows in later.dropna(subset="observed").groupby("pollutant"):
        rmse = np.sqrt(np.mean((rows["value"] - rows["observed"]) ** 2))
        assert rmse < 0.85 * rows["observed"].std()
