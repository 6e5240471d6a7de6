"""Loans, reminders and reports for a town library."""
