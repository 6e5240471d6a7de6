"""The former place of `scaffold.detection`, until its last importers have moved."""

from arena_ls.scaffold.detection import check_test_command

__all__ = ["check_test_command"]
