"""Measures Spillway and its peers side by side. The command is bench/compare.py."""


class BenchmarkError(Exception):
    """A figure cannot be taken. The message is for the user."""
