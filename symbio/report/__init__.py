"""Draws results, and computes none: a page that works offline, or one figure of it.

>>> import symbio
>>> picture = plot(symbio.abduce(symbio.load("ecoli_glycolysis")))
>>> picture.name, "<svg" in picture.svg()
('map', True)
"""

from symbio.report.page import write_report
from symbio.report.plots import Picture, plot

__all__ = ["Picture", "plot", "write_report"]
