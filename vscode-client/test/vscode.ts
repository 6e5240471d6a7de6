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
  dialogs: [] as string[],
  /** To dialogs, pickers and input boxes, in turn. With none left, each is dismissed. */
  answers: [] as (string | undefined)[],
  refusals: [] as string[],
};

async function showDialog(question: string, { detail = "" } = {}) {
  screen.dialogs.push(`${question}\n${detail}`);
  return screen.answers.shift();
}

export const window = {
  createStatusBarItem: () =>
    Object.assign(screen.status, {
      show: () => Object.assign(screen.status, { visible: true }),
      hide: () => Object.assign(screen.status, { visible: false }),
    }),
  showWarningMessage: showDialog,
  showInformationMessage: showDialog,
  async showQuickPick(items: { label: string }[]) {
    const answer = screen.answers.shift();
    return items.find(({ label }) => label === answer);
  },
  async showInputBox({ validateInput }: { validateInput(text: string): unknown }) {
    for (;;) {
      const answer = screen.answers.shift();
      if (answer === undefined || !(await validateInput(answer))) return answer;
      screen.refusals.push(answer);
    }
  },
};
