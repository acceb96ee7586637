"""Rebuilds each learned model that ships. Run one from the top folder: python -m experiments.training.NAME"""
