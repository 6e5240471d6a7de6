"""What a proof found of each wrong solution, on that solution's line."""

from arena_ls.authoring.analysis import Analysis
from arena_ls.pack.checks.solution_places import wrong_solution_nodes
from arena_ls.pack.findings import Spanned
from arena_ls.results.records.proofs import Proof


def wrong_solution_problems(analysis: Analysis, proof: Proof) -> list[tuple[Spanned, str]]:
    problems = {wrong.name: wrong.problem for wrong in proof.wrong_solutions}
    return [
        (node, problem)
        for node in wrong_solution_nodes(analysis.document)
        if (problem := problems.get(node.text))
    ]
