"""The public functions. Here, and only here, a name, a path, a data frame or an array becomes a
`Circuit`, a `Specification` or a `Dataset`. Each module loads no more than its own functions need.
"""
