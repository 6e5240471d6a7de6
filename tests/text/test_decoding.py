import pytest

from arena_ls.text.decoding import decode, encode_like


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_a_file_is_read_and_written_back_as_it_was_saved(mark, encoding):
    saved = f"{mark}café 🙂\r\n".encode(encoding)
    assert decode(saved) == "café 🙂\r\n"
    assert encode_like(saved, "thé") == f"{mark}thé".encode(encoding)
