"""Optuna's TPE tunes a PyTorch MLP and prunes by the median, with one process on each core."""

import multiprocessing
import tempfile
import time
from functools import partial
from typing import Any

import numpy as np
import optuna
import torch
from exchange import answer
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from torch import nn

EPOCHS, PATIENCE = 30, 5


def objective(trial: optuna.Trial, centre: float, scale: float, **arrays: torch.Tensor) -> float:
    """The validation RMSE in µg/m³ at the best epoch. The target is a standardised root."""
    x, y = arrays["x"], arrays["y"]
    torch.manual_seed(trial.number)
    layers: list[nn.Module] = []
    width, dropout = x.shape[1], trial.suggest_float("dropout", 0, 0.5)
    for layer in range(trial.suggest_int("layers", 1, 3)):
        units = trial.suggest_int(f"units_{layer}", 16, 256, log=True)
        layers += [nn.Linear(width, units), nn.ReLU(), nn.Dropout(dropout)]
        width = units
    network = nn.Sequential(*layers, nn.Linear(width, 1))
    optimizer = torch.optim.AdamW(
        network.parameters(),
        lr=trial.suggest_float("rate", 1e-4, 1e-2, log=True),
        weight_decay=trial.suggest_float("decay", 1e-5, 1e-1, log=True),
        fused=True,
    )
    batch = trial.suggest_categorical("batch", [64, 128, 256])

    @torch.no_grad()
    def rmse(inputs: torch.Tensor, observed: torch.Tensor) -> float:
        root = centre + scale * network(inputs)[:, 0]
        return float((root.clamp(min=0) ** 2 - observed).square().mean().sqrt())

    errors: list[float] = []
    for epoch in range(EPOCHS):
        network.train()
        for rows in torch.randperm(len(x)).split(batch):
            optimizer.zero_grad()
            nn.functional.mse_loss(network(x[rows])[:, 0], y[rows]).backward()
            optimizer.step()
        network.eval()
        errors.append(rmse(arrays["held"], arrays["observed"]))
        if errors[-1] == min(errors):
            # The test year is only recorded. Nothing in the search reads it.
            best = [errors[-1], time.time(), rmse(arrays["test"], arrays["test_observed"])]
            trial.set_user_attr("best", best)
        trial.report(errors[-1], epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
        if epoch - np.argmin(errors) >= PATIENCE:
            break
    return min(errors)


def work(journal: str, seed: int, trials: int, given: dict[str, Any]) -> None:
    study = optuna.load_study(
        study_name="mlp",
        storage=JournalStorage(JournalFileBackend(journal)),
        sampler=optuna.samplers.TPESampler(seed=seed),
        pruner=optuna.pruners.MedianPruner(),
    )
    study.optimize(partial(objective, **given), n_trials=trials)


def search(
    trials: int, cores: int, seed: int, centre: float, scale: float, **arrays: np.ndarray
) -> dict[str, Any]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    torch.set_num_threads(1)
    # The first optimizer loads a part of PyTorch, which is no part of the search.
    torch.optim.AdamW(nn.Linear(1, 1).parameters())
    given = {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
    given |= {"centre": centre, "scale": scale}
    with tempfile.TemporaryDirectory() as folder:
        journal = f"{folder}/journal"
        storage = JournalStorage(JournalFileBackend(journal))
        study = optuna.create_study(study_name="mlp", storage=storage)
        shares = [
            (journal, seed * cores + n, len(range(n, trials, cores)), given) for n in range(cores)
        ]
        workers = [multiprocessing.get_context("fork").Process(target=work, args=s) for s in shares]
        started = time.time()
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        seconds = time.time() - started
        if any(worker.exitcode for worker in workers):
            raise SystemExit("One of Optuna's processes failed.")
        rmse, reached, test = min(trial.user_attrs["best"] for trial in study.trials)
    return {"rmse": rmse, "reached": reached - started, "seconds": seconds, "test": test}


if __name__ == "__main__":
    answer(search)
