"""A small Rust crate with a test inside its source."""

MANIFEST = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
BUGGY = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n"
FIXED = BUGGY.replace("a - b", "a + b")
ZERO = "    #[test]\n    fn zero() { assert_eq!(add(1, 0), 1); }\n"
ADDS = "    #[test]\n    fn adds() { assert_eq!(add(1, 2), 3); }\n"


def with_tests(source, *tests):
    return f"{source}\n#[cfg(test)]\nmod tests {{\n    use super::*;\n{''.join(tests)}}}\n"


def crate(library):
    return {"Cargo.toml": MANIFEST.format("calc"), ".gitignore": "target\n", "src/lib.rs": library}
