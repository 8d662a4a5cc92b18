"""Prints reference.json: a generated series, and what other software makes of it.

From the repository's root:
    "$(test/fetch.sh python-peers)" trainer/testdata/reference.py > trainer/testdata/reference.json
"""

import json

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import brentq
from scipy.signal import lfilter
from scipy.special import digamma, polygamma
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR
from statsmodels.tsa.arima.model import ARIMA

STEPS, HORIZON = 1200, 3
noise = np.random.default_rng(1).normal(size=STEPS)
values = np.round(200 + 10 * lfilter([1, 0.5], [1, -1.2, 0.35], noise))
low, span = values.min(), np.ptp(values)


def regression(estimator: LinearRegression | SVR | RandomForestRegressor, window: int) -> list[float]:
    """Feeds each forecast back in to get the next."""
    scaled = list((values - low) / span)
    rows = sliding_window_view(np.array(scaled), window + 1)
    estimator.fit(rows[:, :-1], rows[:, -1])
    for _ in range(HORIZON):
        scaled.append(estimator.predict([scaled[-window:]])[0])
    return [low + span * v for v in scaled[-HORIZON:]]


def linear() -> list[float]:
    rows = sliding_window_view(values, 12 + HORIZON)
    return LinearRegression().fit(rows[:, :12], rows[:, 12:]).predict([values[-12:]])[0].tolist()


def arima(order: tuple[int, int, int]) -> list[float]:
    return ARIMA(values, order=order).fit().forecast(HORIZON).tolist()


def dglm() -> list[float]:
    """West and Harrison's equations (Bayesian Forecasting and Dynamic Models, ch. 14) on SciPy's functions."""
    mean, covariance, change, last = np.array([np.log(values[0]), 0]), np.eye(2), 0.0, values[0]

    def prior(regressors: np.ndarray) -> tuple[float, float, float, float]:
        f, q = regressors @ mean, regressors @ covariance @ regressors / 0.9
        alpha = brentq(lambda a: polygamma(1, a) - q, 1e-3, 1e12)
        return f, q, alpha, np.exp(digamma(alpha) - f)

    for count in values:
        regressors = np.array([1, change])
        f, q, alpha, beta = prior(regressors)
        gain = covariance @ regressors
        mean = mean + gain * (digamma(alpha + count) - np.log(beta + 1) - f) / q
        covariance = covariance - np.outer(gain, gain) * (1 - polygamma(1, alpha + count) / q) / q
        covariance[np.diag_indices(2)] = np.minimum(covariance.diagonal() / [0.5, 0.9], 1)
        change, last = np.log((1 + count) / (1 + last)), count
    priors = [prior(np.array([1, c])) for c in (change, 0, 0)]
    return [alpha / beta for _, _, alpha, beta in priors]


def network() -> dict[str, list[float]]:
    """A random PyTorch Bi-LSTM, with its weights in the order of recurrent.Layout."""
    torch.manual_seed(0)
    units, row = 5, torch.randn(1, 7, 1)
    lstm, head = torch.nn.LSTM(1, units, batch_first=True, bidirectional=True), torch.nn.Linear(2 * units, 2)
    parts = []
    for direction, suffix in enumerate(("l0", "l0_reverse")):
        own = {name: getattr(lstm, f"{name}_{suffix}") for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")}
        i, f, g, o = torch.vstack([own["weight_ih"].T, own["bias_ih"] + own["bias_hh"], own["weight_hh"].T]).chunk(4, 1)
        parts += [torch.hstack([i, f, o, g]), head.bias / 2, head.weight.chunk(2, 1)[direction].T]
    outputs = head(torch.hstack(list(lstm(row)[1][0])))
    tensors = {"weights": torch.cat([p.flatten() for p in parts]), "row": row, "outputs": outputs}
    return {name: [round(v, 7) for v in tensor.flatten().tolist()] for name, tensor in tensors.items()}


forecasts = {
    "linear": linear(),
    "svr": regression(SVR(C=10, gamma=0.01, epsilon=0.01), 30),
    "svr window=4 gamma=2 c=1 epsilon=0.05": regression(SVR(C=1, gamma=2, epsilon=0.05), 4),
    "forest relative=false window=3 trees=1000": regression(RandomForestRegressor(1000, min_samples_split=5, min_samples_leaf=4, random_state=0), 3)[:1],
    "arima p=2 d=0 q=1": arima((2, 0, 1)),
    "arima p=1 d=1 q=1": arima((1, 1, 1)),
    "arima p=3 d=2 q=0": arima((3, 2, 0)),
    "arima order=aic": arima((2, 0, 1)),  # the order that generated the series
    "dglm unit=1": dglm(),
}
rounded = {name: [round(v, 4) for v in forecast] for name, forecast in forecasts.items()}
print(json.dumps({"forecasts": rounded, "network": network(), "values": values.astype(int).tolist()}))
