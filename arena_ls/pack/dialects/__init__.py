"""The small languages inside a pack: globs, regexes and commands."""
