"""Outcomes and scores."""
