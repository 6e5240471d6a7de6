"""Trials summed up across runs."""
