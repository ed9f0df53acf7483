"""Small seeded problems."""

import numpy as np

from experiments.reporting.papers import published


def make(n=120, d=12, q=3, density=1.0, seed=0):
    """Features, and 0/1 labels that are a noisy linear function of them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < density)
    signal = X @ rng.normal(size=(d, q))
    noisy = signal + 0.2 * signal.std() * rng.normal(size=(n, q))
    return X, (noisy > np.quantile(noisy, 0.62, axis=0)).astype(int)


def guo_2019():
    """The LSDM paper's Tables 3 and 4, by data set, algorithm and metric."""
    return {key[:3]: each.value for key, each in published.figures().items() if each.paper.startswith("Guo")}
