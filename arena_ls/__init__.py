"""Compare coding agents on your own repository."""

__version__ = "0.1.0"
