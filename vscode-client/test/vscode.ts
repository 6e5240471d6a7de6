/** Stands in for the `vscode` module: its plain value classes, and a window that records. */

export const TreeItemCollapsibleState = { None: 0, Collapsed: 1, Expanded: 2 };
export const StatusBarAlignment = { Left: 1 };
export const env = { language: "en" };
export const workspace = { isTrusted: true };
export const Disposable = { from: () => ({}) };

export class CancellationError extends Error {}
export class ThemeColor {}

export class ThemeIcon {
  constructor(readonly id: string) {}
}

export class TreeItem {
  constructor(
    public label: string,
    public collapsibleState = 0,
  ) {}
}

export class MarkdownString {
  constructor(public value = "") {}
  appendText(text: string) {
    this.value += text;
    return this;
  }
  appendMarkdown = this.appendText;
}

export const screen = {
  status: { text: "", visible: false },
  questions: [] as string[],
  answer: undefined as string | undefined,
};

export const window = {
  createStatusBarItem: () =>
    Object.assign(screen.status, {
      show: () => Object.assign(screen.status, { visible: true }),
      hide: () => Object.assign(screen.status, { visible: false }),
    }),
  async showWarningMessage(question: string) {
    screen.questions.push(question);
    return screen.answer;
  },
};
