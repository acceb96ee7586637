"""Ask questions of a biochemical pathway whose kinetic parameters are missing.

>>> import symbio
>>> symbio.abduce(symbio.load("ecoli_glycolysis")).exact
True
"""

import lazy_loader

__version__ = "0.2.0"

# Each name in __init__.pyi loads its module on first use, so that importing symbio costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
