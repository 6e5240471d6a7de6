/** Asking about a preview. A notification fades before a long diff is read, so its tab asks too. */

import * as vscode from "vscode";
import { warn } from "../server/messages";

export class PreviewConfirmation {
  private pending?: (agreed: boolean) => Promise<void>;

  /**
   * Closing the preview, whose tab starts with `title`, is a no. A notification cannot be taken
   * back, so its Apply button may be pressed after that, and then calls `again`.
   */
  ask(title: string, question: string, again: () => unknown): Promise<boolean> {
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
        try {
          await tabGroups.close(previews());
        } finally {
          resolve(agreed);
        }
      };
      const listeners = vscode.Disposable.from(
        tabGroups.onDidChangeTabGroups(showButton),
        tabGroups.onDidChangeTabs(({ closed }) =>
          closed.some(isPreview) && previews().length === 0 ? settle(false) : showButton(),
        ),
      );
      this.pending = settle;
      showButton();
      void vscode.window.showWarningMessage(question, "Apply", "Cancel").then((answer) => {
        if (answer && this.pending === settle) void settle(answer === "Apply");
        else if (answer === "Apply") again();
      });
    });
  }

  async answer(agreed: boolean): Promise<void> {
    if (this.pending) await this.pending(agreed);
    else warn("Nothing was changed: this preview is out of date. Choose Apply This Patch again.");
  }

  async withdraw(): Promise<void> {
    await this.pending?.(false);
  }
}
