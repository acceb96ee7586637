"""Experiments and benchmarks. Run one from the top folder: python -m experiments.NAME"""
