"""The hosts and variables of the clouds that resell models."""

import configparser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
"""They open the whole account, so only a variant whose model is there gets them."""
AWS_VARIABLES = (
    *("AWS_REGION*", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK"),
    *("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CA_BUNDLE"),
    *("AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME", "AWS_WEB_IDENTITY_TOKEN_FILE"),
)
GOOGLE_VARIABLES = (
    *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*PROJECT*", "GCLOUD_PROJECT"),
    *("GOOGLE_CLOUD_LOCATION", "CLOUDSDK_CONFIG"),
)
AZURE_KEYS = ("AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_FEDERATED_TOKEN_FILE")

GOOGLE_LOGIN = "oauth2.googleapis.com"
AZURE_LOGIN = "login.microsoftonline.com"


class Aws:
    def __init__(self, variables: Mapping[str, str], home: Path) -> None:
        self._variables = variables
        self._config = configparser.RawConfigParser(strict=False)
        with suppress(configparser.Error, ValueError):
            self._config.read(variables.get("AWS_CONFIG_FILE") or home / ".aws/config", "utf-8-sig")
        name = variables.get("AWS_PROFILE") or "default"
        self._profile = name if name == "default" else f"profile {name}"

    @property
    def region(self) -> str:
        names = ("AWS_REGION_NAME", "AWS_REGION", "AWS_DEFAULT_REGION")
        named = next(filter(None, map(self._variables.get, names)), None)
        return named or self._setting(self._profile, "region") or "us-east-1"

    @property
    def bedrock_hosts(self) -> list[str]:
        return [f"{name}.{self.region}.amazonaws.com" for name in ("bedrock-runtime", "bedrock")]

    @property
    def login_hosts(self) -> list[str]:
        """Where a role or a single sign-on is exchanged for keys."""
        if any(map(self._variables.get, ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID"))):
            return []
        session = f"sso-session {self._setting(self._profile, 'sso_session')}"
        sso = self._setting(session, "sso_region") or self._setting(self._profile, "sso_region")
        services = [f"sts.{self.region}", *([f"portal.sso.{sso}", f"oidc.{sso}"] if sso else [])]
        return [f"{service}.amazonaws.com" for service in services]

    def _setting(self, section: str, key: str) -> str:
        return self._config.get(section, key, fallback="")


def vertex_host(region: str | None) -> str:
    if region in ("us", "eu"):
        return f"aiplatform.{region}.rep.googleapis.com"
    prefix = f"{region}-" if region and region != "global" else ""
    return f"{prefix}aiplatform.googleapis.com"
