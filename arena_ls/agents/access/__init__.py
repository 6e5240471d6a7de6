"""How an agent gets to its model: the login, who pays, and the hosts that a seal must allow."""
