/** Asking about a preview. A notification fades before a long diff is read, so its tab asks too. */

import * as vscode from "vscode";

export class PreviewConfirmation {
  private pending?: (agreed: boolean) => Promise<void>;

  /** Closing the preview, whose tab starts with `title`, is a no. */
  ask(title: string, question: string): Promise<boolean> {
    const { tabGroups } = vscode.window;
    const isPreview = (tab?: vscode.Tab) => tab?.label.startsWith(title) ?? false;
    const previews = () => tabGroups.all.flatMap((group) => group.tabs).filter(isPreview);
    const showButton = () => {
      const inView = this.pending !== undefined && isPreview(tabGroups.activeTabGroup.activeTab);
      void vscode.commands.executeCommand("setContext", "arena.previewInView", inView);
    };

    return new Promise((resolve) => {
      const settle = async (agreed: boolean) => {
        if (this.pending !== settle) return;
        this.pending = undefined;
        listeners.dispose();
        showButton();
        await tabGroups.close(previews());
        resolve(agreed);
      };
      const listeners = vscode.Disposable.from(
        tabGroups.onDidChangeTabGroups(showButton),
        tabGroups.onDidChangeTabs(({ closed }) =>
          closed.some(isPreview) && previews().length === 0 ? settle(false) : showButton(),
        ),
      );
      this.pending = settle;
      showButton();
      void vscode.window
        .showWarningMessage(question, "Apply", "Cancel")
        .then((answer) => answer && settle(answer === "Apply"));
    });
  }

  async answer(agreed: boolean): Promise<void> {
    await this.pending?.(agreed);
  }
}
