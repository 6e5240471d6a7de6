"""What a proof found of each wrong or alternative solution, on that solution's line."""

from arena_ls.authoring.analysis import Analysis
from arena_ls.pack.checks.solution_places import solution_nodes
from arena_ls.pack.findings import Spanned
from arena_ls.results.records.proofs import Proof


def solution_problems(analysis: Analysis, proof: Proof) -> list[tuple[Spanned, str]]:
    problems = {
        "wrongSolutions": {each.name: each.problem for each in proof.wrong_solutions},
        "alternativeSolutions": {each.name: each.problem for each in proof.alternative_solutions},
    }
    return [
        (node, problem)
        for key, by_name in problems.items()
        for node in solution_nodes(analysis.document, key)
        if (problem := by_name.get(node.text))
    ]
