"""What an export cannot carry over, so that the user knows before paying for trials."""

from arena_ls.execution.toolchains.selection import titled
from arena_ls.integrations.harbor.toolchains import Toolchains
from arena_ls.pack.judges import RunningJudge, TokenEfficiencyJudge
from arena_ls.results.records.proofs import load_proof
from arena_ls.runner.comparison.planning import GuardedTask
from arena_ls.text.phrases import listed


def differences(frozen: GuardedTask, toolchains: Toolchains) -> list[str]:
    task, pack = frozen.task, frozen.task.pack
    notices = []
    if task.reference is None:
        notices.append("The pack has no reference solution, so Harbor's oracle agent cannot run.")
    if not task.manifest.own_python and not _is_proven(frozen):
        notices.append(
            "The pack has no current proof, and Harbor shows no caveats: a reward may mean "
            "nothing. Run `arena prove` on it."
        )
    if toolchains.lacking:
        notices.append(
            f"The images lack {', '.join(toolchains.lacking)}. Install what setup does not, in "
            "environment/Dockerfile and tests/Dockerfile."
        )
    if container := task.manifest.container:
        name = container.image if not container.files else container.files[0]
        lifecycle = list(dict.fromkeys(each.key for each in container.lifecycle))
        notices.append(
            f"The pack's container ({name}) is left out"
            f"{f', and so is its {listed(lifecycle)}' if lifecycle else ''}. Make "
            "environment/Dockerfile and tests/Dockerfile install what the task needs of it."
        )
    elif pack.toolchain:
        notices.append(
            f"The images do not follow the pack's toolchain ({listed(titled(pack.toolchain))}). "
            "Put that first on PATH in environment/Dockerfile and tests/Dockerfile."
        )
    if pack.services:
        named = listed([f"{service.id} on port {service.port}" for service in pack.services])
        notices.append(
            f"The export leaves out the pack's services ({named}), so tests that need them fail. "
            "Start them in the agent's environment and in the verifier's."
        )
    commands = [*pack.setup_commands, *pack.teardown_commands]
    running = [judge for judge in pack.judges if isinstance(judge, RunningJudge)]
    variables = {name for each in (pack, *commands, *running) for name in each.env_allow_list}
    if variables:
        notices.append(
            f"No host variable is exported. If the task needs {', '.join(sorted(variables))}, "
            "set that in task.toml, or for setup in environment/Dockerfile."
        )
    notices += [
        f"The judge {judge.id} will be skipped: Harbor gives a verifier no token count."
        for judge in pack.judges
        if isinstance(judge, TokenEfficiencyJudge)
    ]
    return notices


def _is_proven(frozen: GuardedTask) -> bool:
    proof = load_proof(frozen.home, frozen.task.pack.id)
    return proof is not None and proof.proven and proof.key == frozen.task.proof_key
