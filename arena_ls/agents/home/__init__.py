"""A private home folder for one invocation of an agent CLI.

Adapters in other packages import these three classes from here.
"""

from arena_ls.agents.home.private import Layout, PrivateHome, SettingsFile

__all__ = ["Layout", "PrivateHome", "SettingsFile"]
