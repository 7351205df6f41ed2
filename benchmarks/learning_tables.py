"""`learn` on ordinary tables, beside the accuracy and the time of its peers.

Every learner gets the same folds and one thread, and its CPU time is taken. The peers are at their
defaults, on the same encoded columns, which are standardised for the MLP and logistic regression.
"""

import statistics
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import perceptron_net as pn
from benchmarks.harness import Row, Setting, seconds
from perceptron_net.api.datasets import training_data
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.tables.options import ColumnChoice, Reading

SMALL = {
    "uci/german.csv": {},
    "uci/house-votes-84.data": {"target": "1"},
    "uci/iris.data": {},
    "uci/monks-1.test": {"target": "1", "ignore": "8"},
    "uci/penguins.csv": {"target": "1"},
    "uci/sonar.all-data": {},
    "libsvm/heart_scale": {},
}
LARGE = {
    "uci/car.data": {"categorical": "1-6"},
    "uci/data_banknote_authentication.txt": {},
    "uci/phoneme.csv": {},
    "uci/spambase.csv": {"target": "1"},
    "uci/winequality-red.csv": {"target": "quality"},
}
SMALL_ROWS, FOLDS, SEEDS = 1000, 5, 3


class Table(NamedTuple):
    """`frame` has the columns as a user has them, and `points` has them encoded."""

    frame: object
    points: np.ndarray
    labels: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Table":
        return Table(self.frame.iloc[chosen], self.points[chosen], self.labels[chosen])


class Figures(NamedTuple):
    accuracy: float
    auc: float
    time: float


def small(setting: Setting) -> Iterator[Row]:
    """The small tables, and 1,000 rows of each large one."""
    from sklearn.datasets import load_breast_cancer, load_wine

    random = np.random.default_rng(setting.seed)
    tables = _from_corpus(setting, SMALL)
    tables["breast cancer"] = _of_numbers(*load_breast_cancer(return_X_y=True))
    tables["wine"] = _of_numbers(*load_wine(return_X_y=True))
    for name, table in _large_tables(setting).items():
        tables[f"{name}, in part"] = table.rows(random.permutation(len(table.labels))[:SMALL_ROWS])
    results = []
    for name, table in tables.items():
        figures, units = _cross_validated(table, _small_peers(), setting.seed)
        results.append((figures, units))
        by_seed = (pn.learn(table.frame, table.labels, seed=seed) for seed in range(SEEDS))
        sizes = ", ".join(str(len(learned.circuit.units)) for learned in by_seed)
        yield _row(name, figures, units) | {f"On all rows, by {SEEDS} seeds": sizes}
    units = [size for _, sizes in results for size in sizes]
    for name in results[0][0]:
        ratios = [figures[name].time / figures["MLP"].time for figures, _ in results]
        sizes = np.percentile(units, [50, 90], method="higher") if name == "Ours" else None
        yield {
            f"{len(tables)} small tables": name,
            "Mean accuracy": f"{statistics.mean(own[name].accuracy for own, _ in results):.2%}",
            "Mean ROC AUC": f"{statistics.mean(own[name].auc for own, _ in results):.3f}",
            "Time over the MLP's: median": f"{statistics.median(ratios):.2f}×",
            "Largest": f"{max(ratios):.2f}×",
            "Units: median, and nine in ten": "" if sizes is None else f"{sizes[0]}, {sizes[1]}",
        }


def large(setting: Setting) -> Iterator[Row]:
    from lightgbm import LGBMClassifier

    tables = _large_tables(setting) | {"a made-up census": census(setting.seed)}
    for name, table in tables.items():
        peers = {"LightGBM": LGBMClassifier(verbose=-1, n_jobs=1)}
        yield _row(name, *_cross_validated(table, peers, setting.seed))


def census(seed: int, rows: int = 32_561) -> Table:
    """108 features: eight one-hot categories, and six numbers, of which two are nearly all 0."""
    random = np.random.default_rng(seed)

    def category(count: int, skew: float) -> np.ndarray:
        odds = np.arange(1.0, count + 1) ** -skew
        return random.choice(count, rows, p=odds / odds.sum())

    def sparse(share: float, values: int) -> tuple[np.ndarray, np.ndarray]:
        """Sums of money, each of which sways the label its own way, and that sway."""
        which, given = category(values, 0.7), random.random(rows) < share
        sums, sways = random.lognormal(8, 0.9, values).round(), random.choice([-3, 5], values)
        return given * sums[which], given * sways[which]

    skews = {9: 2, 16: 1, 7: 1.2, 15: 0.6, 6: 0.9, 5: 2.5, 2: 1, 42: 3}
    categories = {count: category(count, skew) for count, skew in skews.items()}
    age = np.minimum(17 + random.gamma(2.5, 9, rows), 90).round()
    hours = np.where(random.random(rows) < 0.47, 40, random.normal(41, 16, rows).clip(1, 99))
    schooling, married = random.permutation(16)[categories[16]], categories[7] == 0
    (gain, of_gain), (loss, of_loss) = sparse(0.083, 118), sparse(0.047, 91)
    log_odds = sum(random.normal(0, 0.4, count)[codes] for count, codes in categories.items())
    log_odds += married * (2.2 + 0.8 * (schooling > 10)) + 0.22 * schooling + 0.03 * hours
    log_odds += of_gain + of_loss - ((age - 50) / 17) ** 2 - 5.5
    numbers = [age, random.lognormal(12, 0.5, rows).round(), schooling, gain, loss, hours.round()]
    points = np.column_stack([*numbers, *(np.eye(n)[codes] for n, codes in categories.items())])
    return _of_numbers(points, (random.logistic(size=rows) < log_odds).astype(int))


def _large_tables(setting: Setting) -> dict[str, Table]:
    from sklearn.datasets import load_digits

    return _from_corpus(setting, LARGE) | {"digits": _of_numbers(*load_digits(return_X_y=True))}


def _from_corpus(setting: Setting, files: dict[str, dict[str, str]]) -> dict[str, Table]:
    def read(path: str) -> Dataset:
        choice = ColumnChoice(**files[path])
        return training_data(setting.corpus / path, None, Reading(missing="skip"), choice).train

    return {Path(path).stem: _with_categories(read(path)) for path in files}


def _with_categories(data: Dataset) -> Table:
    import pandas as pd

    columns, points = {}, data.points.astype(float)
    edges = np.cumsum([len(item.features) for item in data.schema.inputs])[:-1]
    for item, own in zip(data.schema.inputs, np.split(points, edges, axis=1), strict=True):
        codes = own[:, 0] if own.shape[1] == 1 else own.argmax(axis=1)
        columns[item.name] = [f"kind {code:.0f}" for code in codes] if item.values else codes
    return Table(pd.DataFrame(columns), points, data.codes[0])


def _of_numbers(points: np.ndarray, labels: np.ndarray) -> Table:
    import pandas as pd

    return Table(pd.DataFrame(points).add_prefix("x"), points, labels)


def _small_peers() -> dict[str, object]:
    from lightgbm import LGBMClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return {
        "LightGBM": LGBMClassifier(verbose=-1, n_jobs=1),
        "MLP": make_pipeline(StandardScaler(), MLPClassifier(random_state=0)),
        "Logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    }


def _cross_validated(
    table: Table, peers: dict[str, object], seed: int
) -> tuple[dict[str, Figures], list[int]]:
    """Each learner's mean figures, and our size on each fold."""
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold

    from perceptron_net.training.estimators import ThresholdNetworkClassifier

    def measured(model, rows, train: Table, test: Table) -> Figures:
        start = time.process_time()
        model.fit(rows(train), train.labels)
        spent, chances = time.process_time() - start, model.predict_proba(rows(test))
        wanted = test.labels[:, None] == model.classes_
        present = wanted.any(axis=0)
        auc = roc_auc_score(wanted[:, present], chances[:, present])
        return Figures(model.score(rows(test), test.labels), auc, spent)

    warnings.simplefilter("ignore")  # scikit-learn's, of unfinished runs and rare classes.
    ours, units = ThresholdNetworkClassifier(n_jobs=1), []
    found = {name: [] for name in ("Ours", *peers)}
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    with threadpool_limits(1):
        for fold in folds.split(table.points, table.labels):
            parts = list(map(table.rows, fold))
            found["Ours"].append(measured(ours, lambda part: part.frame, *parts))
            units.append(len(ours.circuit_.units))
            for name, peer in peers.items():
                found[name].append(measured(peer, lambda part: part.points, *parts))
    return {name: Figures(*np.mean(own, axis=0)) for name, own in found.items()}, units


def _row(name: str, figures: dict[str, Figures], units: list[int]) -> Row:
    return {
        "Data": name,
        **{key: f"{own.accuracy:.1%} in {seconds(own.time)}" for key, own in figures.items()},
        "ROC AUC: ours, LightGBM's": f"{figures['Ours'].auc:.3f}, {figures['LightGBM'].auc:.3f}",
        "Our units": "; ".join(f"{size:,}" for size in units),
    }
