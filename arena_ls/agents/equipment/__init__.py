"""Gives an agent the instructions, skills, MCP servers and files of its variant."""
