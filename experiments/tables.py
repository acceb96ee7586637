"""Prints an experiment's figures as the command line prints a table."""

from symbio.cli.terminal import show
from symbio.presentation.blocks import Table


def print_table(header, rows):
    show([Table("", header, list(rows), most=None)])
