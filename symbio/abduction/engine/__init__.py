"""Inference for any encoding. It knows abducibles, groups, evidence and constraints, and no biology.

grounding    clingo turns an encoding and its facts into ground rules
compiler     each species and step, observation and constraint becomes a small decision diagram
inference    the diagrams are combined by variable elimination, or by belief propagation past a size limit
learning     BDD-EM fits the probabilities of each kind of abducible
posterior    the probability of each atom under those
minimal      the count and the best of the minimal hypotheses; likeliest does the same job under noise
"""
