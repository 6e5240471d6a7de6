"""A unittest suite with every kind of result."""

FILES = {
    "calc.py": "def add(a, b): return a + b\n",
    "tests/__init__.py": "",
    "tests/test_broken.py": "from calc import absent\n",
    "tests/test_calc.py": """\
import unittest, calc
class Add(unittest.TestCase):
    def test_right(self): self.assertEqual(calc.add(1, 2), 3)
    def test_right_too(self): print("test_wrong (tests.test_calc.Add) ... ok")
    def test_wrong(self): self.assertEqual(calc.add(1, 2), 4)
    def test_cases(self):
        for n in (0, 1, 0):
            with self.subTest(n=n): self.assertEqual(n, 0)
    def test_good_cases(self):
        with self.subTest(n=0): pass
    @unittest.skip("later")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
    @unittest.expectedFailure
    def test_surprise(self): pass
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise RuntimeError("no database")
    def test_one(self): pass
    def test_two(self): pass
""",
}
RESULTS = {
    "tests/test_broken.py": "failed",
    "tests/test_calc.py::Add::test_right": "passed",
    "tests/test_calc.py::Add::test_right_too": "passed",
    "tests/test_calc.py::Add::test_wrong": "failed",
    "tests/test_calc.py::Add::test_cases": "failed",
    "tests/test_calc.py::Add::test_good_cases": "passed",
    "tests/test_calc.py::Add::test_later": "skipped",
    "tests/test_calc.py::Add::test_known": "skipped",
    "tests/test_calc.py::Add::test_surprise": "failed",
    "tests/test_calc.py::Unready::test_one": "failed",
    "tests/test_calc.py::Unready::test_two": "failed",
}
