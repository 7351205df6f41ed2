"""The choices of each option, apart from the code for them, which is slow to load."""

from perceptron_net.training.rules import MODULES

KERNELS = {
    "linear": (),
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}
"""Each kernel, and the parameters that it takes."""

CHOICES = {
    "rule": tuple(MODULES),
    "kernel": tuple(KERNELS),
    "multiclass": ("argmax", "one-vs-rest"),
    "order": ("cyclic", "restart", "random", "shuffle"),
    "mistake": ("margin", "prediction"),
    "penalty": ("l1", "l2", "elasticnet"),
    "keep": ("last", "pocket", "averaged"),
}
