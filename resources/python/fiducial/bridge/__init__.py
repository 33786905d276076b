"""Serves one instrument to the engine, through a Python library that already drives it."""
