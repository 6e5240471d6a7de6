from tests.support.editor import start_editor

__all__ = ["start_editor"]
