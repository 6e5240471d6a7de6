"""A GitHub Actions workflow that runs a comparison and publishes its reports."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from arena_ls.agents import registry
from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container.images.building import base_images
from arena_ls.pack.containers.source import is_image_name
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.pack.model import Pack
from arena_ls.settings.adapters import SCRIPTED
from arena_ls.settings.equipment import read_servers
from arena_ls.settings.project import ProjectSettings, Variant

SOURCE_VARIABLE = "ARENA_LS_SOURCE"
_PLAIN_WORD = re.compile(r"[A-Za-z0-9_.][A-Za-z0-9_./:,@+-]*")
_NPM_INSTALL = re.compile(r"npm install -g ([@\w./-]+)$")
_SECRET_NAME = re.compile(r"GITHUB_TOKEN|(?!GITHUB_)[A-Z_][A-Z0-9_]*", re.IGNORECASE | re.ASCII)


@dataclass
class Needs:
    """What the agents need on a fresh runner."""

    packages: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    by_hand: list[str] = field(default_factory=list)
    """What the workflow cannot do for the user."""
    images: list[str] = field(default_factory=list)


def workflow(
    arguments: Sequence[tuple[str, str | None]],
    needs: Needs,
    *,
    source: str | None,
    triggers: Collection[str] = (),
    submodules: bool = False,
) -> str:
    """`arguments` are the options of `arena run`, each with its value if it takes one."""
    run, run_values = _shell_words(arguments)
    place, place_values = _shell_words([pair for pair in arguments if pair[0] == "--repo"])
    environment = Environment(
        loader=PackageLoader("arena_ls.integrations.github", "."),
        undefined=StrictUndefined,
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("workflow.yml.jinja").render(
        triggers=triggers,
        submodules=submodules,
        source=source and _literal(source),
        source_variable=SOURCE_VARIABLE,
        needs=needs,
        run=run,
        run_values=run_values,
        export=" ".join(["arena export", *place]),
        has_baseline=any(option == "--baseline" for option, _ in arguments),
        export_values=place_values,
    )


def needs_of(names: Sequence[str], settings: ProjectSettings) -> Needs:
    needs = Needs()
    for name in names:
        if name in SCRIPTED:
            continue
        base = name if name in settings.agents else name.partition(":")[0]
        variant = settings.agents.get(base) or Variant(adapter=base)
        servers = read_servers(variant, settings.folder).values()
        secrets = [*variant.pass_env, *(name for each in servers for name in each.variables)]
        if variant.provider:
            secrets += filter(None, [settings.providers[variant.provider].api_key_env])
        if variant.adapter == "windsurf":
            raise ArenaError(f"`{name}` has no headless mode, so it cannot run in CI.")
        if variant.command:
            needs.by_hand.append(f"Add a step that installs the program of {name!a}.")
        if variant.adapter != "command":
            adapter = registry.load_adapter(variant.adapter)
            secrets += () if variant.provider else adapter.login.variables[:1]
            if (npm := _NPM_INSTALL.search(adapter.install)) and not variant.command:
                needs.packages.append("@".join(filter(None, (npm[1], adapter.tested_version))))
            elif not variant.command:
                how = " ".join(adapter.install.split())
                needs.by_hand.append(f"Add a step for {variant.adapter}. {how}")
        for secret in secrets:
            if _SECRET_NAME.fullmatch(secret):
                needs.secrets.append(secret)
            else:
                needs.by_hand.append(f"Set {secret!a} in the env of the step Compare.")
    return Needs(
        *(list(dict.fromkeys(part)) for part in (needs.packages, needs.secrets, needs.by_hand))
    )


def add_images(needs: Needs, containers: Iterable[ContainerSpec]) -> None:
    """The runner has Podman. A run builds a Dockerfile, but pulls no image."""
    named = (base_images(each.build) if each.build else [each.image or ""] for each in containers)
    for image in dict.fromkeys(image for names in named for image in names):
        if is_image_name(image) and not image.startswith("localhost"):
            needs.images.append(image)
        else:
            needs.by_hand.append(f"Add a step that gives Podman the image {image!a}.")


def service_needs(packs: Iterable[Pack]) -> list[str]:
    named = dict.fromkeys(each.id for pack in packs if not pack.container for each in pack.services)
    return [f"Add a step that installs the server for the service {name}." for name in named]


def installed_source() -> str | None:
    """The git address and commit that pip installed this copy from, if it needs no login."""
    try:
        origin = json.loads(metadata.distribution("arena-ls").read_text("direct_url.json") or "")
        url, vcs = urlsplit(origin["url"]), origin["vcs_info"]
        is_public = vcs["vcs"] == "git" and url.scheme == "https" and "@" not in url.netloc
        folder = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
        return f"git+{url.geturl()}@{vcs['commit_id']}{folder}" if is_public else None
    except (metadata.PackageNotFoundError, ValueError, KeyError, TypeError):
        return None


def check_source(source: str) -> None:
    if "/" not in source and source != "." and not source.endswith((".whl", ".tar.gz")):
        raise ArenaError(
            f"--install {source} would be looked up on PyPI, where arena-ls is not published. "
            "Give a git+https:// address, a wheel's address, or a path in the repository."
        )
    if re.search(r"https?://[^/]*@", source, re.IGNORECASE):
        raise ArenaError(
            "The address in --install holds a login, and the workflow is going to be committed. "
            "Leave --install out, and have the step `Install arena-ls` read a secret."
        )


def _shell_words(
    arguments: Sequence[tuple[str, str | None]],
) -> tuple[list[str], Mapping[str, str]]:
    """An unusual value travels in a variable, so that no shell ever reads it as code."""
    words = []
    values: dict[str, str] = {}
    for option, value in arguments:
        if value is None or _PLAIN_WORD.fullmatch(value):
            words.append(option if value is None else f"{option} {value}")
        else:
            name = f"ARENA_CI_VALUE_{len(values) + 1}"
            values[name] = _literal(value)
            words.append(f'{option}="${name}"')
    return words, values


def _literal(value: str) -> str:
    """A YAML string that GitHub hands on as it is, with no expression evaluated."""
    if not value.isprintable():
        raise ArenaError(f"{value!a} has a character that a workflow cannot hold. Rename it.")
    return json.dumps(value.replace("${{", "${{ '$' }}{{"), ensure_ascii=False)
