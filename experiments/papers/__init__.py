"""The papers' tables and studies, repeated. Run one from the top folder: python -m experiments.papers.NAME"""
