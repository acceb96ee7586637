"""What a pathway's facts say of the unperturbed cell: which way reactions run, how fast, and what becomes what.

>>> from symbio.pathway import Pathway, Reaction, Species
>>> from symbio.reference.orientation import oriented
>>> from symbio.reference.states import reference_state
>>> make, use = Reaction("make", products=(("A", 1),), flux=2), Reaction("use", products=(("A", 1),), reversible=True)
>>> toy = Pathway("toy", (Species("A"),), (make, use))
>>> oriented(toy).pathway.get_reaction("use").net_changes, reference_state(toy).fluxes[0].round(6).tolist()
({'A': -1}, [2.0, -2.0])
"""
