"""Do the data support a mechanism, and which one is missing?

Saturating rate laws of the pathway's structure are fitted to all conditions at once, with and without the mechanism.

>>> from symbio import discover
>>> discover("feedforward_example", "feedforward_example/pulses.csv").claims[0].text
'activator("PK","fbp").'
"""

import lazy_loader

# The names are in __init__.pyi. A knowledge base that weighs nothing loads none of this.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
