"""Maven, and its Surefire and Failsafe plugins."""
