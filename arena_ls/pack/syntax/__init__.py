"""YAML and JSON text as a tree of nodes, however broken the text is."""
