from tests.support.editors.lsp import start_editor

__all__ = ["start_editor"]
