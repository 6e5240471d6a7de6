"""What a client asks while the user answers the questions for a new pack or variant."""

from tests.support.repositories import write
from tests.support.samples.shop import shop_with_history


async def test_answers_are_checked_and_nothing_is_written(start_editor, tmp_path):
    shop = write(shop_with_history(tmp_path / "shop"), {"arena.toml": ""})
    editor = await start_editor(shop)
    before = sorted(shop.iterdir())

    async def problem(command, **answers):
        return (await editor.execute(f"arena.{command}", **answers))["problem"]

    read = await editor.execute("arena.checkNewPack", commit="HEAD", expect=["tests, *.{a,b}"])
    assert read == {"problem": None, "expect": ["tests/**", "*.{a,b}"]}
    assert "There is no commit nope in shop." in await problem("checkNewPack", commit="nope")
    refused = await problem("checkNewPack", testCommand="docker ps")
    assert refused.endswith("Or add `docker` to Arena's `allow` setting.")

    codex = {"adapter": "codex", "model": ""}
    assert await problem("checkVariant", fields=codex) is None
    assert "built in" in await problem("checkVariant", name="noop", fields=codex)
    assert "command" in await problem("checkVariant", fields={"adapter": "command", "command": ""})
    assert "closed" in await problem("checkVariant", fields={"adapter": "command", "command": "'a"})
    assert (sorted(shop.iterdir()), (shop / "arena.toml").read_text()) == (before, "")
