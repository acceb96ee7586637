"""Measurements: read them from the tables that people have, and match their names to a pathway.

>>> import pandas as pd
>>> from symbio.pathway.model import Pathway, Species
>>> table = pd.DataFrame({"time (s)": [0, 5], "Glucose 6-phosphate (µM)": [3500, 4400]})
>>> pathway = Pathway("toy", (Species("g6p"),), (), unit="mM")
>>> (series,) = match(read_measurements(table), pathway).measurements.series
>>> series.name, series.values.tolist(), series.unit
('g6p', [3.5, 4.4], 'mM')
"""

from symbio.measurements.changes import Changes, as_changes, as_courses
from symbio.measurements.log_scale import for_log_scale
from symbio.measurements.matching import Matching, match, match_names
from symbio.measurements.model import Measurements, Series
from symbio.measurements.names import Match, Pool, Unmatched
from symbio.measurements.reading import Data, data_files, read_baseline, read_measurements, write_samples

__all__ = [
    "Changes",
    "Data",
    "Match",
    "Matching",
    "Measurements",
    "Pool",
    "Series",
    "Unmatched",
    "as_changes",
    "as_courses",
    "data_files",
    "for_log_scale",
    "match",
    "match_names",
    "read_baseline",
    "read_measurements",
    "write_samples",
]
