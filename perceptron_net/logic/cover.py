"""The former name of `lut_mapping`."""

from perceptron_net.logic.lut_mapping import map_luts as cover

__all__ = ["cover"]
