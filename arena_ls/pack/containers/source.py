"""A pack's `container` key."""

import re

from pydantic import Field

from arena_ls.pack.fields import AsTyped, ContainerFolder, ContainerPath, PackModel

# No name can be taken for an option.
IMAGE_NAME = (
    r"^[A-Za-z0-9][A-Za-z0-9_.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9_.-]*)*"
    r"(:[A-Za-z0-9_][A-Za-z0-9_.-]*)?(@sha[0-9]+:[0-9a-f]+)?$"
)
WORD = r"^[A-Za-z0-9_][A-Za-z0-9_.:-]*$"
"""A build stage, or a user with an optional group."""
VARIABLE_NAME = r"[^=\0-][^=\0]*"
USUAL_NAMES = {
    "dockerfile": re.compile(r"(?i)(^|[/.])(docker|container)file(\.(?!dockerignore$)[^/]*)?$"),
    "devcontainer": re.compile(r"(^|/)\.?devcontainer\.json$"),
}
"""By the key that takes such a file."""
# Podman reads an image with one of these from the host.
_TRANSPORT = re.compile(r"(dir|oci|sif|tarball|(oci|docker)-archive|docker-daemon):")


class ContainerSource(PackModel):
    """Where setup, services, judges and the agent run: one of `image`, `dockerfile` and
    `devcontainer`."""

    needs_one_of = ("image", "dockerfile", "devcontainer")

    image: str | None = Field(
        None,
        pattern=IMAGE_NAME,
        description="An image's name, such as `localhost/team/dev:3`. Pull or build it first.",
    )
    dockerfile: ContainerPath | None = Field(
        None, description="A Dockerfile to build, from the repository's root."
    )
    devcontainer: ContainerPath | None = Field(
        None,
        description="A devcontainer.json, from the repository's root. Its lifecycle commands run "
        "before `setupCommands`.",
    )
    context: ContainerFolder | None = Field(
        None, description="The folder that `dockerfile` copies from. Default: the one it is in."
    )
    target: str | None = Field(
        None, pattern=WORD, description="The stage of `dockerfile` to build. Default: the last."
    )
    args: dict[str, AsTyped] = Field({}, description="Values for the `ARG`s of `dockerfile`.")


def is_image_name(text: str) -> bool:
    return bool(re.fullmatch(IMAGE_NAME, text)) and not _TRANSPORT.match(text)
