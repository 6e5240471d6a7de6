"""Proofs that a pack's judges tell right answers from wrong ones."""
