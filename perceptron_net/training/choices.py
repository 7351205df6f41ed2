"""The choices of each option, apart from the code for them, which is slow to load."""

KERNELS = {
    "linear": (),
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}
"""Each kernel, and the parameters that it takes."""

CHOICES = {
    "rule": ("primal", "dual", "kernel", "lp", "margin", "hebb", "delta", "winnow"),
    "kernel": tuple(KERNELS),
    "multiclass": ("argmax", "one-vs-rest"),
    "order": ("cyclic", "restart", "random", "shuffle", "batch"),
    "mistake": ("margin", "prediction"),
    "on_tie": ("high", "low"),
    "update": ("label", "error"),
    "penalty": ("l1", "l2", "elasticnet"),
    "keep": ("last", "pocket", "averaged"),
}
