"""What a container runs, in lines for a person to agree to."""

import re
import shlex

from arena_ls.pack.containers.spec import ContainerSpec, ImageBuild, LifecycleCommand
from arena_ls.pack.identity import digest


def container_lines(spec: ContainerSpec) -> list[str]:
    lines = _build_lines(spec.build) if spec.build else []
    lines += [f"Container: {spec.image}"] if spec.image else []
    lines += [f"Container user: {spec.user}"] if spec.user else []
    lines += [
        f"Container variable: {name}={value}"
        for name, value in (*spec.container_env.items(), *spec.remote_env.items())
        if value is not None
    ]
    folder = f" (in {spec.workspace_subfolder})" if spec.workspace_subfolder else ""
    return lines + [f"{each.label}: {_command(each)}{folder}" for each in spec.lifecycle]


def _build_lines(build: ImageBuild) -> list[str]:
    """Trust ignores the order of lines, so the hash stands for that, and for the comments."""
    facts = [f"{build.dockerfile} ({digest(build.text)[:12]}) in {build.context or '.'}"]
    facts += [f"stage {build.target}"] if build.target else []
    facts += [f"{name}={value}" for name, value in build.args.items()]
    code = re.sub(r"(?im)^[ \t]*#(?![ \t]*(syntax|escape)[ \t]*=).*\n?", "", build.text)
    instructions = re.sub(r"[ \t]*\\[ \t]*\n\s*", " ", code).split("\n")
    return [
        f"Container: built from {', '.join(facts)}",
        *(f"Dockerfile: {line.strip()}" for line in instructions if line.strip()),
    ]


def _command(command: LifecycleCommand) -> str:
    is_text = len(command.argv) == 3 and command.argv[:2] == ("/bin/sh", "-c")
    return command.argv[2] if is_text else shlex.join(command.argv)
