"""Times the libraries that a user would train with instead.

usage: peers.py TRACES_DIR CASE THREADS
Prints one JSON object: the seconds of the fit alone, and the test RMSE of each output.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view


class Figures(NamedTuple):
    seconds: float
    rmse: list[float]
    predict_seconds: float = 0


class Data(NamedTuple):
    rows: np.ndarray
    targets: np.ndarray
    test_rows: np.ndarray
    test_targets: np.ndarray
    span: float = 1

    def rmse(self, predictions: np.ndarray) -> list[float]:
        squares = np.mean((np.asarray(predictions) - self.test_targets) ** 2, axis=0)
        return np.atleast_1d(self.span * np.sqrt(squares)).tolist()


def trace(root: Path, name: str) -> np.ndarray:
    return pd.read_csv(root / f"{name}.csv").value.to_numpy(float)


def windows(values: np.ndarray, size: int) -> Data:
    """Sliding windows scaled to [0, 1] by the first 70% of the values, and split there."""
    cut = int(len(values) * 0.7)
    low, span = values[:cut].min(), np.ptp(values[:cut])
    rows = sliding_window_view((values - low) / span, size + 1).astype("f4")
    train, test = rows[: cut - size], rows[cut - size :]
    return Data(train[:, :-1], train[:, -1], test[:, :-1], test[:, -1], span)


def machine_windows(root: Path) -> Data:
    """CPU %, memory %, network in and out of ten VMs over 12 steps, and the next CPU % and memory %."""
    trains, tests = [], []
    for path in sorted(root.glob("bitbrains/*.csv"))[:10]:
        table = pd.read_csv(path, sep=";").to_numpy(float)
        signals = np.c_[table[:, 4], 100 * table[:, 6] / np.maximum(table[:, 5], 1), table[:, 9], table[:, 10]]
        steps = sliding_window_view(signals, 13, axis=0)
        rows = np.c_[steps[:, :, :12].reshape(len(steps), -1), steps[:, :2, 12]]
        cut = int(len(rows) * 0.7)
        trains.append(rows[:cut])
        tests.append(rows[cut:])
    train, test = np.vstack(trains), np.vstack(tests)
    return Data(train[:, :48], train[:, 48:], test[:, :48], test[:, 48:])


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def torch_bilstm(data: Data, threads: int, units: int, batch: int, epochs: int) -> Figures:
    import torch

    torch.set_num_threads(threads)
    torch.manual_seed(0)
    rows, targets, test = (torch.tensor(a) for a in (data.rows[..., None], data.targets, data.test_rows[..., None]))
    lstm = torch.nn.LSTM(1, units, batch_first=True, bidirectional=True)
    head = torch.nn.Linear(2 * units, 1)
    adam = torch.optim.Adam([*lstm.parameters(), *head.parameters()], fused=True)

    def forward(some: torch.Tensor) -> torch.Tensor:
        last = lstm(some)[1][0]
        return head(torch.cat([last[0], last[1]], 1))[:, 0]

    def epoch() -> None:
        for chosen in torch.randperm(len(rows)).split(batch):
            adam.zero_grad()
            torch.nn.functional.mse_loss(forward(rows[chosen]), targets[chosen]).backward()
            adam.step()

    seconds = float(np.median([seconds_of(epoch) for _ in range(epochs)]))
    with torch.no_grad():
        one = seconds_of(lambda: [forward(test[:1]) for _ in range(500)]) / 500
        return Figures(seconds, data.rmse(forward(test).numpy()), one)


def sklearn_forest(root: Path, threads: int) -> Figures:
    from sklearn.ensemble import RandomForestRegressor

    data = machine_windows(root)
    forest = RandomForestRegressor(100, max_depth=100, min_samples_split=5, min_samples_leaf=4, n_jobs=threads, random_state=0)
    return Figures(seconds_of(lambda: forest.fit(data.rows, data.targets)), data.rmse(forest.predict(data.test_rows)))


def lightgbm_boost(root: Path, threads: int) -> Figures:
    from lightgbm import LGBMRegressor

    data = windows(trace(root, "nasa-http"), 30)
    boost = LGBMRegressor(n_estimators=100, num_leaves=31, n_jobs=threads, verbose=-1)
    return Figures(seconds_of(lambda: boost.fit(data.rows, data.targets)), data.rmse(boost.predict(data.test_rows)))


def sklearn_svr(root: Path, _threads: int) -> Figures:
    from sklearn.svm import SVR

    data = windows(trace(root, "worldcup98")[:10000], 30)
    svr = SVR(C=10, gamma=0.01, epsilon=0.01)
    return Figures(seconds_of(lambda: svr.fit(data.rows, data.targets)), data.rmse(svr.predict(data.test_rows)))


def statsforecast_arima(root: Path, _threads: int) -> Figures:
    from statsforecast.models import ARIMA

    values = trace(root, "nasa-http")
    cut = int(len(values) * 0.7)
    ARIMA(order=(2, 1, 2)).fit(values[:500])  # whatever compiles on first use is not timed
    arima = ARIMA(order=(2, 1, 2))
    seconds = seconds_of(lambda: arima.fit(values[:cut]))
    misses = arima.forward(values, h=1, fitted=True)["fitted"][cut:] - values[cut:]
    return Figures(seconds, [float(np.sqrt(np.mean(misses**2)))])


CASES: dict[str, Callable[[Path, int], Figures]] = {
    "torch-bilstm": lambda root, threads: torch_bilstm(windows(trace(root, "nasa-http"), 10), threads, 30, 64, 5),
    "torch-bilstm-wide": lambda root, threads: torch_bilstm(windows(trace(root, "nasa-http"), 16), threads, 128, 128, 2),
    "sklearn-forest": sklearn_forest,
    "lightgbm-boost": lightgbm_boost,
    "sklearn-svr": sklearn_svr,
    "statsforecast-arima": statsforecast_arima,
}

if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in CASES:
        sys.exit(f"{__doc__}\nThe cases are {', '.join(CASES)}.")
    print(json.dumps(CASES[sys.argv[2]](Path(sys.argv[1]), int(sys.argv[3]))._asdict()))
