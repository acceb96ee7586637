"""Do the data support a mechanism, and which one is missing?

Saturating rate laws of the pathway's structure are fitted to all conditions at once, with and without the mechanism.

>>> discover("feedforward_example", "feedforward_example/pulses.csv").claims[0].text
'activator("PK","fbp").'
"""

from symbio.mechanisms.discovery import discover
from symbio.mechanisms.results import Claim, Course, Discovery, Evidence, Experiment, Weighing
from symbio.mechanisms.weighing import held_out_error, weigh

__all__ = ["Claim", "Course", "Discovery", "Evidence", "Experiment", "Weighing", "discover", "held_out_error", "weigh"]
