"""Accuracy and speed, beside peers and baselines. Run one from the top folder: python -m experiments.benchmarks.NAME"""
