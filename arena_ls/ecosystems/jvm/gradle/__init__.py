"""Gradle."""
