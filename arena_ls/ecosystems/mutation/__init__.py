"""Small breaking changes to source code. Each ecosystem gives the grammar of its languages."""
