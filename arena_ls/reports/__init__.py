"""Pages, tables and exports, made from run records."""
