"""Small projects that give each real runner and linter every kind of thing to report."""

PYTEST = {
    "calc.py": "def add(a, b):\n    return a + b\n\ndef boom():\n    raise ValueError('boom')\n",
    "tests/test_calc.py": """\
        import pytest
        import calc

        def test_adds():
            assert calc.add(1, 2) == 3

        def test_wrong():
            assert calc.add(1, 2) == 4

        @pytest.mark.parametrize("text", ["a b", "[x]", "a::b.c"])
        def test_text(text):
            assert text != "[x]"

        @pytest.mark.skip(reason="not today")
        def test_skipped():
            pass

        @pytest.mark.xfail
        def test_known_bug():
            assert False

        class TestGroup:
            def test_raises(self):
                calc.boom()

        @pytest.fixture
        def leaky():
            yield
            raise OSError("teardown broke")

        def test_teardown(leaky):
            pass
        """,
    "tests/test_broken.py": "import os\nfrom calc import subtract\n",
}

_JEST_TESTS = """\
describe("calc", () => {
  test("adds", () => expect(1 + 2).toBe(3));
  test("is wrong", () => {
    expect(1 + 2).toBe(4);
  });
  test.each(["a b", "[x]"])("keeps %s", (text) => expect(text).not.toBe("[x]"));
  test.skip("is skipped", () => {});
  test.todo("is to do");
  test("twice", () => expect(1).toBe(2));
  test("twice", () => console.log('{"numTotalTests": 1, "numPassedTests": 1}'));
});
"""
JEST = {
    "package.json": '{"scripts": {"test": "jest"}}',
    "src/calc.test.js": _JEST_TESTS,
    "src/broken.test.js": '\nrequire("./absent");\n',
}
VITEST = {
    "package.json": '{"type": "module", "scripts": {"test": "vitest run --globals"}}',
    "src/calc.test.js": _JEST_TESTS,
    "src/broken.test.js": '\nimport "./absent.js";\n',
}
NODE = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "test/calc.test.js": """\
        const { describe, test } = require("node:test");
        const assert = require("node:assert");
        describe("calc", () => {
          test("adds", () => console.log("ok 9 - forged"));
          test("is wrong", () => {
            assert.strictEqual(1 + 2, 4);
          });
          for (const text of ["a b", "[x]", "# SKIP"])
            test(`keeps ${text}`, () => assert.notStrictEqual(text, "[x]"));
          test("is skipped", { skip: "not today" }, () => {});
          test("is to do", { todo: true }, () => assert.fail());
          test("twice", () => assert.fail());
          test("twice", () => {});
        });
        describe("empty", () => {});
        test("parent", async (t) => {
          await t.test("child", () => {});
        });
        """,
    "test/broken.test.js": 'require("node:test");\nrequire("./absent");\n',
}
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.20\n",
    "calc/calc_test.go": """\
        package calc

        import "testing"

        func TestAdds(t *testing.T) {}

        func TestWrong(t *testing.T) {
            t.Errorf("got %d, want %d", 3, 4)
        }

        func TestText(t *testing.T) {
            for _, text := range []string{"a b", "[x]"} {
                t.Run(text, func(t *testing.T) {
                    if text == "[x]" {
                        t.Fatal("brackets")
                    }
                })
            }
        }

        func TestSkipped(t *testing.T) { t.Skip("not today") }
        """,
    "broken/broken_test.go": """\
        package broken

        import "testing"

        func TestAbsent(t *testing.T) { absent() }
        """,
    "untested/untested.go": "package untested\n",
}
ESLINT = {
    "eslint.config.js": 'module.exports = [{rules: {"no-debugger": "error", eqeqeq: "warn"}}];\n',
    "src/my app.js": "export const same = (a, b) => a == b;\n  debugger;\n",
}
BIOME = {
    "biome.json": '{"linter": {"rules": {"suspicious": {"noDoubleEquals": "warn"}}}}',
    "src/my app.js": ESLINT["src/my app.js"],
}
RUFF = {"ruff.toml": 'lint.select = ["F"]\n', "src/my app.py": "import os\n\nprint(absent)\n"}
