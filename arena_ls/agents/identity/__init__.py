"""What a variant's command really runs, so that two agents never pass for one."""
