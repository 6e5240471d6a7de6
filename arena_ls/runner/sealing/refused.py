"""What a gateway refused, as a record holds it."""

from collections.abc import Iterable, Sequence

from arena_ls.execution.network.gateway import MOST_REFUSALS
from arena_ls.execution.network.hosts import Endpoint


def refused_facts(endpoints: Iterable[Endpoint | str], secrets: Sequence[str]) -> dict[str, object]:
    """The fields of a `Judgement`. A name can spell a secret, whose case it has lost."""
    lowered = [secret.lower() for secret in secrets]
    kept = list(dict.fromkeys(_without(lowered, str(each)) for each in endpoints))[:MOST_REFUSALS]
    hosts = dict.fromkeys(each.rpartition(":")[0].strip("[]") for each in kept)
    return {"blocked_hosts": list(hosts), "blocked_endpoints": kept}


def _without(secrets: Sequence[str], endpoint: str) -> str:
    host, _, port = endpoint.rpartition(":")
    for secret in secrets:
        host = host.replace(secret, "redacted")
    return f"{host}:{port}"
