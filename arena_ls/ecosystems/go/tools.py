"""Go's test runner and linters."""

from arena_ls.ecosystems.go.grammar import GRAMMAR
from arena_ls.ecosystems.go.mutation import MUTATION
from arena_ls.ecosystems.go.runners.report import GO_EVENTS
from arena_ls.ecosystems.go.runners.runner import GoTest
from arena_ls.ecosystems.tools import Tools, ToolSettings

TOOLS = Tools(
    grammar=GRAMMAR,
    mutation=MUTATION,
    runners=(GoTest(),),
    formats=(GO_EVENTS,),
    settings_by_program={"golangci-lint": ToolSettings(".golangci.*")},
)
