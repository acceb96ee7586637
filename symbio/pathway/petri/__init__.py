"""Petri nets: a place is a species, a transition a reaction, and an arc's weight a coefficient."""
