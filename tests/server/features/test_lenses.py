"""Code lenses, over real stdio."""

from tests.support.samples.shop import shop_with_bug


async def test_a_client_that_asked_before_opening_is_told_to_ask_again(start_editor, tmp_path):
    pack = shop_with_bug(tmp_path)
    editor = await start_editor(tmp_path)
    assert await editor.lenses(pack.as_uri()) == []

    uri = editor.open(pack)

    await editor.until(lambda: editor.lens_refreshes)
    assert "Run comparison" in await editor.titles(uri, 0)
