"""Code that is copied out and imported by the project's own Python, which may be years old.

It needs only Python 3.6, and nothing else of arena-ls. Hence the quoted annotations.
"""
