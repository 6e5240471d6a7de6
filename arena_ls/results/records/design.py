"""The rules that a run is carried out and analysed by, fixed before its first trial."""

from pydantic import ConfigDict

from arena_ls.results.records.evidence import Record


class Design(Record):
    """Which trials were planned, when the run may stop, and how its variants are compared."""

    # A later version's rules must survive being read and stored again, so names are not Literals.
    model_config = ConfigDict(extra="allow")

    plan: str
    """Which trials to run, given the run's tasks, variants and repeats."""
    stopping_rule: str
    task_test: str
    """The test between two variants on one task."""
    suite_test: str
    """The test between two variants over several tasks."""
    correction: str
    """The adjustment for testing several pairs."""
    level: float
    """How often, at most, equal variants may be told apart."""
    decision_test: str = "stratified-exact"
    """The test of mean success on the run's own tasks."""
    baseline: str | None = None
    """The variant that the others are measured against, in place of each other."""
    margin: float | None = None
    """How far a success rate may fall short of the baseline's and still be as good."""
    earlier_looks: int = 0
    """How often the run was tested at a fixed size and then went on."""


FIRST_RELEASE_DESIGN = Design.model_construct(
    plan="full-factorial",
    stopping_rule="fixed-size",
    task_test="fisher-exact",
    suite_test="paired-sign",
    correction="holm",
    level=0.05,
)
"""The design of a run that stores none. Changing it would change the winners of stored runs."""
