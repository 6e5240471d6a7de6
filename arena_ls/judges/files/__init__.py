"""Reading a workspace's files for a judge."""
