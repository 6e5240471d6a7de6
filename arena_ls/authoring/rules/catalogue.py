"""Every rule, by topic. The reference of diagnostics is generated from this."""

from types import ModuleType

from arena_ls.authoring.rules import commands as command_rules
from arena_ls.authoring.rules import comments as comment_rules
from arena_ls.authoring.rules import judges as judge_rules
from arena_ls.authoring.rules import pack as pack_rules
from arena_ls.authoring.rules import placeholders as placeholder_rules
from arena_ls.authoring.rules import prompt as prompt_rules
from arena_ls.authoring.rules import secrets as secret_rules
from arena_ls.authoring.rules import services as service_rules
from arena_ls.authoring.rules import settings as settings_checks
from arena_ls.authoring.rules.repository import checking as repository_checks
from arena_ls.authoring.rules.repository import listed_tests
from arena_ls.authoring.rules.repository import paths as path_checks
from arena_ls.authoring.rules.repository import solutions as solution_checks
from arena_ls.pack import load
from arena_ls.pack.checks import consistency, dialects, keys, reading, value_errors
from arena_ls.pack.containers import problems as container_problems
from arena_ls.pack.findings import Rule
from arena_ls.pack.syntax import errors as syntax_errors
from arena_ls.pack.syntax import limits, lookalikes
from arena_ls.settings import toml_errors

_TOPICS: dict[str, tuple[ModuleType, ...]] = {
    "Text and syntax": (syntax_errors, comment_rules, lookalikes, limits, load),
    "Keys and values": (keys, value_errors, reading, consistency, placeholder_rules),
    "Regexes, globs, pointers and paths": (dialects,),
    "Commands": (command_rules, service_rules, secret_rules),
    "What the judges are worth": (judge_rules, pack_rules),
    "Whether the prompt is fair": (prompt_rules,),
    "Against the repository": (repository_checks, solution_checks, path_checks, listed_tests),
    "The container": (container_problems,),
    "arena.toml": (toml_errors, settings_checks),
}


def rules_by_topic() -> dict[str, list[Rule]]:
    """A rule that several topics use is under the first."""
    topics: dict[str, list[Rule]] = {}
    seen: set[Rule] = set()
    for topic, modules in _TOPICS.items():
        values = (value for module in modules for value in vars(module).values())
        rules = dict.fromkeys(value for value in values if isinstance(value, Rule))
        topics[topic] = [rule for rule in rules if rule not in seen]
        seen.update(rules)
    return topics
