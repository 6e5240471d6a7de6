"""Test and lint reports, and the formats that belong to no language."""
