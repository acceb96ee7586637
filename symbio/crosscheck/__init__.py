"""Sets each analysis beside what it should have found: a hidden measurement, or a simulation.

Each module loads only its own analysis, so import from the module.

>>> from symbio.crosscheck.abduction import cross_check
>>> from symbio.pathway import load
>>> cross_check(load("ecoli_glycolysis")).hidden
('g6p', 'f6p', 'fdp', 'gap', 'pep', 'pyr')
"""
