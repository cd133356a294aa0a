"""Paoding Desktop looks after DeepSeek Harness (DSH) from outside."""

__version__ = "0.2.0"
