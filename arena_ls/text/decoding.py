"""Bytes to text, and back."""

import sys

import webencodings


def decode(content: bytes, errors: str = "replace") -> str:
    """UTF-8, or what a byte order mark says. The mark is dropped. `errors` is as in `codecs`."""
    text: str = webencodings.decode(content, webencodings.UTF8, errors)[0]
    return text


def encode_like(original: bytes, text: str) -> bytes:
    """An edited text in the encoding of the original, with its byte order mark if it had one."""
    encoding = webencodings.decode(original, webencodings.UTF8)[1].name
    mark = "\ufeff".encode(encoding)
    content = text.removeprefix("\ufeff").encode(encoding)
    return mark + content if original.startswith(mark) else content


def exact_text(content: bytes) -> str:
    """Any bytes, as text in which names are spelt as the file system spells them.

    `os.fsdecode` does the same, except on Windows, where it refuses what is not UTF-8.
    """
    return content.decode(sys.getfilesystemencoding(), "surrogateescape")


def exact_bytes(text: str) -> bytes:
    """The bytes that `exact_text` was given."""
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")
