"""Code lenses, over real stdio."""


async def test_a_client_that_asked_before_opening_is_told_to_ask_again(start_editor, tmp_path):
    # Not a pack, since reading a pack's results may bring a refresh of its own.
    file = tmp_path / "notes.yaml"
    file.write_text("a: 1\n")
    editor = await start_editor(tmp_path)
    assert await editor.lenses(file.as_uri()) == []
    assert editor.lens_refreshes == []

    editor.open(file)

    await editor.until(lambda: editor.lens_refreshes)
