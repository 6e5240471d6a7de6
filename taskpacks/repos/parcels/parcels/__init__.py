"""Postage and labels."""
