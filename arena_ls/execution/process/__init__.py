"""One child process, its output and its end."""
