"""What can be said of a CLI's login without calling its model."""

from collections.abc import Mapping

from arena_ls.agents.adapter import Account, Login, Setup
from arena_ls.results.records.variants import Preflight


def account_of(login: Login, setup: Setup) -> Account:
    if setup.route:
        return Account([setup.route.base_url])
    return login.account(setup) if login.account else Account()


def check_login(login: Login, account: Account, setup: Setup) -> Preflight:
    home = setup.home
    found = [
        each for each in (*login.variables, *home.named_variables) if setup.variables.get(each)
    ]
    if setup.route:
        message = f"It is set to use {setup.route.base_url}, which has not been tried."
    elif sources := [*found, *home.login_files]:
        message = f"It has a login in {sources[0]}, which has not been tried."
    elif login.status and setup.succeeds(login.status):
        message = "It says that it is logged in, which has not been tried."
    elif keyring := account.keyring:
        state = "blocked" if login.status else "unverified"
        return Preflight(state=state, message=keyring.problem, next_step=keyring.next_step)
    elif login.status and not home.login_settings and not setup.variant.pass_env:
        return Preflight(state="blocked", message="It is not logged in.", next_step=login.how)
    else:
        message = "No login was found in its usual variables and files."
        return Preflight(state="unverified", message=message, next_step=login.how)
    next_step = "A run will show whether the login works."
    return Preflight(
        state="unverified", message=message, next_step=next_step, billing=account.billing
    )


def first_set(variables: Mapping[str, str], *names: str) -> str | None:
    return next((name for name in names if variables.get(name)), None)


def is_on(value: str | None) -> bool:
    return (value or "").strip().lower() in ("1", "true", "yes", "on")


def with_billing(preflight: Preflight) -> Preflight:
    """The sentence comes first where it is a surprise, since a list shows only a line's start."""
    if (billing := preflight.billing) is None or preflight.state == "blocked":
        return preflight
    facts: dict[str, str] = {}
    said = f"It will bill {billing.phrase}."
    if billing.instead_of:
        facts["message"] = f"{said} {preflight.message}"
        facts["next_step"] = f"To use {billing.instead_of}, remove {billing.source}."
    else:
        facts["message"] = f"{preflight.message} {said}"
    return preflight.model_copy(update=facts)
