"""A workbench for circuits made of perceptrons.

>>> import perceptron_net as pn
>>> pn.simulate("half_adder", {"x1": 1, "x2": 1})
{'sum': 0, 'carry': 1}
"""

import lazy_loader

__version__ = "0.3.0"

# Names load on first use, so that a short script never waits for libraries that it does not need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
