"""Reading command lines and scripts: which program really starts, behind which wrappers."""
