"""Going back to a stored run: to resume, rerun, rejudge, apply or clean it."""
