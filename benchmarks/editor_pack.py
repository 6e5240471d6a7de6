"""The pack that the editor benchmark edits, and the repository that it is about."""

import subprocess

HEAD = """\
schemaVersion: agentarena.taskpack/v1
id: editor-benchmark
title: Make the cache evict its oldest entry
prompt: |
  The cache in src/ grows without limit. Make it evict its oldest entry.
  - Keep the public functions as they are.
  - Add no dependency.
expectedChangedPaths:
  - "src/**"
  - "nowhere/**"
judges:
"""
# Each judge differs from every other, so that no cache can answer for one with another.
JUDGES = [
    "type: test-result\ncommand: python -m pytest tests -k case_{n}\ncritical: true",
    "type: file-contains\npath: src/part_{part}.py\npattern: 'evict_{n}\\(\\w+\\)'\nregex: true",
    "type: command\ncommand: python scripts/check.py --case {n}\ntimeoutMs: 60000\nenv:\n  CI: '1'",
    "type: regex-match\npath: src/part_{part}.py\npattern: 'TODO\\({n}\\)'\nshouldNotMatch: true",
    "type: glob\npattern: 'src/**/{{part_{part},case_{n}}}.py'\nminMatches: 1",
    "type: json-value\npath: package.json\npointer: /limits/{n}\nexpected: {{size: {n}}}",
    "type: patch-validation\ntestSuite: python -m pytest\nfailToPassTests:\n"
    "  - tests/test_cache.py::test_case_{n}",
    "type: lint-check\ncommand: ruff check --output-format json src\nmaxWarnings: {n}",
    "type: json-schema\npath: package.json\nschema:\n  type: object\n  required: [key_{n}]",
    "type: file-exists\npath: docs/case_{n}.md",
]
PARTS = 200


def pack_text(judges):
    items = []
    for n in range(judges):
        body = JUDGES[n % len(JUDGES)].format(n=n, part=n % PARTS)
        lines = [f"id: case-{n}", f"label: Case {n} holds", *body.split("\n"), "weight: 1"]
        items.append("  - " + "\n    ".join(lines) + "\n")
    return HEAD + "".join(items)


def make_repository(folder):
    files = {f"src/part_{part}.py": f"SIZE = {part}\n" for part in range(PARTS)}
    files |= {"package.json": "{}\n", "scripts/check.py": "", "tests/test_cache.py": ""}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)
