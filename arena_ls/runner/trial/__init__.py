"""One trial: a prepared workspace, an agent's attempt, and the judging of its patch."""
