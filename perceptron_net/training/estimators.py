"""scikit-learn estimators over `train` and `learn`. They need the `sklearn` extra."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from perceptron_net.api.datasets import encode
from perceptron_net.api.learning import learn
from perceptron_net.api.training import train
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Term
from perceptron_net.datasets.scores import circuit_scores, for_each_class, probabilities
from perceptron_net.datasets.words import as_read_by
from perceptron_net.errors import MissingToolError
from perceptron_net.numeric.arrays import as_array, frame_names, is_frame
from perceptron_net.numeric.signs import Array
from perceptron_net.training.choices import KERNELS
from perceptron_net.training.models.decision_functions import largest_sum

try:
    from joblib import effective_n_jobs
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_is_fitted,
        check_random_state,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise MissingToolError(
        'the estimators need scikit-learn: pip install ".[sklearn]" in a clone'
    ) from error


def _start_fitting(estimator: Any, y: Array) -> int:
    """The seed. It sets the classes, as scikit-learn expects of any classifier."""
    check_classification_targets(y)
    estimator.classes_, state = np.unique(y), estimator.random_state
    if len(estimator.classes_) < 2:
        raise ValueError("there is only one class, so there is nothing to tell apart.")
    return state if isinstance(state, int) else check_random_state(state).randint(2**31 - 1)


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """After `fit`, `model_` has `to_circuit` and `save`; its labels are those of `classes_`."""

    def _options(self) -> dict[str, Any]:
        """Without those that have no use, since a grid search sets them for all its points."""
        options = self.get_params()
        used = {*KERNELS.get(options.get("kernel"), ()), options.get("products") and "degree"}
        used |= {options.get("penalty") and "alpha"}
        used |= {options.get("penalty") == "elasticnet" and "l1_ratio"}
        unused = {"degree", "gamma", "coef0", "alpha", "l1_ratio"} - used
        return {name: value for name, value in options.items() if name not in unused}

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y)
        seed, options = _start_fitting(self, y), self._options()
        del options["random_state"]
        # scikit-learn's high class is the one that sorts last, whatever it is called.
        high = self.classes_.tolist()[1] if len(self.classes_) == 2 else None
        fit = train(X, y, positive=high, seed=seed, allow_errors=True, **options)
        if failure := next(filter(None, (gate.failure for gate in fit.runs)), None):
            raise ValueError(failure)
        if fit.errors:
            warnings.warn(
                f"{fit.errors:,} answers on the training rows are still wrong. "
                "perceptron_net.train says whether any weights would fit.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.model_, self.converged_ = fit.model, fit.converged
        if hasattr(self, "feature_names_in_"):
            schema = fit.model.schema.with_input_names(self.feature_names_in_)
            self.model_ = replace(fit.model, schema=schema)
        self.n_iter_ = max(gate.epochs for gate in fit.gates)
        labels = fit.data.schema.targets[0].labels
        order = [labels.index(label) for label in self.classes_.tolist()] if high is None else [0]
        self._deciders = tuple(fit.gates[position].decider for position in order)
        self.intercept_ = np.array([decider.bias for decider in self._deciders], np.float64)
        if not fit.gates[0].options.kernel:
            weights = np.array([fit.gates[n].weights for n in order], np.float64)
            self._describe(weights, fit.model.schema.products)
        return self

    def _describe(self, weights: Array, products: Sequence[Term]) -> None:
        """scikit-learn expects a `coef_` for each input. With products, it gets importances."""
        for name in ("coef_", "feature_importances_"):  # An earlier fit may have set the other.
            self.__dict__.pop(name, None)
        if not products:
            self.coef_ = weights
            return
        sizes, inputs = np.square(weights).sum(axis=0), self.n_features_in_
        self.feature_importances_ = sizes[:inputs].copy()
        for term, size in zip(products, sizes[inputs:], strict=True):
            self.feature_importances_[list(term)] += size

    def _features(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.model_.schema.with_products(as_array(validate_data(self, X, reset=False)))

    def decision_function(self, X: Any) -> Array:
        rows = self._features(X)
        sums = np.column_stack([decider.sums(rows) for decider in self._deciders])
        return sums[:, 0] if len(self._deciders) == 1 else sums

    def predict(self, X: Any) -> Array:
        """The classes, with exact signs. As scikit-learn has it, a sum of 0 is the low class."""
        rows = self._features(X)
        if len(self._deciders) == 1:
            return np.asarray(self.classes_[(self._deciders[0].signs(rows) > 0).astype(np.intp)])
        return np.asarray(self.classes_[largest_sum(self._deciders, rows)])


class PerceptronClassifier(_Classifier):
    """Any rule without a kernel, with the options of `train`. Wrong rows give a warning."""

    def __init__(
        self, *, rule: str | None = None, products: bool = False, degree: int | None = None,
        rate: float | None = None, start: str | None = None,
        order: str = "cyclic", mistake: str = "margin",
        fixed_bias: bool = False, epochs: int | None = None, tolerance: float | None = None,
        penalty: str | None = None, alpha: float | None = None, l1_ratio: float | None = None,
        keep: str | None = None, multiclass: str | None = None, scale: bool = False,
        random_state: Any = 0,
    ) -> None:  # fmt: skip
        self.multiclass, self.scale = multiclass, scale
        self.rule, self.products, self.degree = rule, products, degree
        self.rate, self.start, self.order, self.mistake = rate, start, order, mistake
        self.fixed_bias, self.epochs, self.tolerance = fixed_bias, epochs, tolerance
        self.penalty, self.alpha, self.l1_ratio = penalty, alpha, l1_ratio
        self.keep, self.random_state = keep, random_state


class KernelPerceptronClassifier(_Classifier):
    """The dual rule with a kernel, with the options of `train`. Wrong rows give a warning."""

    def __init__(
        self, *, kernel: str = "poly", degree: int = 2, gamma: float = 1, coef0: float = 1,
        rate: float = 1, order: str = "cyclic", mistake: str = "margin", fixed_bias: bool = False,
        epochs: int | None = None, tolerance: float | None = None, keep: str | None = None,
        multiclass: str | None = None, random_state: Any = 0,
    ) -> None:  # fmt: skip
        self.multiclass = multiclass
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.rate, self.order, self.mistake, self.fixed_bias = rate, order, mistake, fixed_bias
        self.epochs, self.tolerance, self.keep = epochs, tolerance, keep
        self.random_state = random_state


class ThresholdNetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A whole network, with the options of `learn`. `fit` sets `circuit_` and `method_`.

    A data frame may have columns of text and of categories.
    """

    def __init__(
        self, *, hidden: int | Sequence[int] | None = None, method: str | None = None,
        max_units: int | None = None, max_fanin: int | None = None, max_weight: int | None = None,
        class_weight: Any = None, missing: str | None = None, effort: float = 1,
        n_jobs: int | None = None, random_state: Any = 0,
    ) -> None:  # fmt: skip
        self.hidden, self.method, self.max_units = hidden, method, max_units
        self.max_fanin, self.max_weight, self.effort = max_fanin, max_weight, effort
        self.class_weight, self.missing = class_weight, missing
        self.n_jobs, self.random_state = n_jobs, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "fill"
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.missing not in (None, "error", "fill"):
            raise ValueError("missing is 'fill' or 'error': every row needs an answer.")
        rows, labels = self._checked(X, y=y)
        labels = column_or_1d(labels, warn=True)
        seed, options = _start_fitting(self, labels), self.get_params()
        del options["random_state"], options["n_jobs"]
        learned = learn(  # A frame and a series give the circuit its names.
            X if is_frame(X) else rows, y if hasattr(y, "to_frame") else labels,
            weights=sample_weight, seed=seed,
            jobs=self.n_jobs and effective_n_jobs(self.n_jobs), **options,
        )  # fmt: skip
        self.circuit_, self.method_ = learned.circuit, learned.method
        self._schema = learned.data.train.schema
        return self

    def _checked(self, X: Any, **options: Any) -> Any:
        """scikit-learn would make numbers of a frame's text. `learn` checks those cells itself."""
        finite = "allow-nan" if self.missing == "fill" else True
        return validate_data(
            self, X, skip_check_array=is_frame(X), ensure_all_finite=finite, **options
        )

    def _rows(self, X: Any, scores: bool = True) -> tuple[Dataset, Array]:
        """The encoded rows, and where each of `classes_` is among the circuit's labels."""
        check_is_fitted(self)
        schema = as_read_by(self.circuit_, self._schema, scores=scores)
        # scikit-learn would refuse a frame that lacks a column, though no unit reads it.
        names = set(frame_names(X) or ())
        absent = [item for item in schema.inputs if item.name not in names]
        spare = names and absent and all(item.unread for item in absent)
        data = encode(schema, X if spare else self._checked(X, reset=False), labelled=False)
        return data, np.array(list(map(self._schema.targets[0].code, self.classes_.tolist())))

    def predict(self, X: Any) -> Array:
        data, order = self._rows(X, scores=False)
        return np.asarray(self.classes_[np.argsort(order)][circuit_codes(self.circuit_, data)[0]])

    def decision_function(self, X: Any) -> Array:
        """The log-odds: of the second of two classes, or else of each."""
        data, order = self._rows(X)
        scores = for_each_class(circuit_scores(self.circuit_, data)[0])[:, order]
        return scores[:, 1] if len(order) == 2 else scores

    def predict_proba(self, X: Any) -> Array:
        data, order = self._rows(X)
        return probabilities(circuit_scores(self.circuit_, data)[0])[:, order]
