"""Follows a running CLI, and decides how it ended."""


def time_message(timeout_ms: int) -> str:
    return f"The agent was stopped at its time limit of {timeout_ms / 1000:g} s."


def exit_message(exit_code: int, stderr: str) -> str:
    how = f"exited with status {exit_code}" if exit_code > 0 else f"died of signal {-exit_code}"
    last = stderr.strip().rpartition("\n")[2].strip()[:300]
    return f"The agent {how}{f': {last}' if last else '.'}"
