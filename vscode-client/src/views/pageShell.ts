/** What the editor adds to a page from the server: a security policy, buttons and saved state. */

/** Enough to draw the page again after a reload. */
export type PageSubject =
  | { kind: "report"; run: string; follows: boolean }
  | { kind: "comparison"; before: string; after: string }
  | { kind: "history"; uri?: string };

export interface Shell {
  nonce: string;
  subject: PageSubject;
  /** Titles by the action that a click posts. */
  buttons: Record<string, string>;
}

const STYLE = `
.editor-actions { display: flex; gap: 6px; margin-left: auto; }
.editor-actions button {
  margin: 0; padding: 3px 10px; border: 1px solid var(--vscode-button-border, transparent);
  border-radius: 2px; font: inherit; cursor: pointer;
  color: var(--vscode-button-foreground); background: var(--vscode-button-background);
}
.editor-actions button:hover { background: var(--vscode-button-hoverBackground); }`;

/** A page is replaced as its run goes on, and the reader must not lose their place. */
const SCRIPT = `({ subject, buttons }) => {
  const editor = acquireVsCodeApi();
  const before = editor.getState();
  const isSame = before?.subject?.run === subject.run;
  const counts = new Map();
  const folds = [...document.querySelectorAll("details")].map((fold) => {
    const place = fold.closest("[id]")?.id;
    counts.set(place, (counts.get(place) ?? 0) + 1);
    return { fold, name: place + " " + counts.get(place), wasOpen: fold.open };
  });
  const state = { subject, scroll: 0, folds: {}, ...(isSame && before) };
  state.subject = subject;
  for (const { fold, name, wasOpen } of folds) {
    fold.open = state.folds[name] ?? wasOpen;
    fold.addEventListener("toggle", () => {
      if (fold.open !== (state.folds[name] ?? wasOpen)) state.folds[name] = fold.open;
      editor.setState(state);
    });
  }
  scrollTo({ top: state.scroll, behavior: "instant" });
  addEventListener("scroll", () => editor.setState(Object.assign(state, { scroll: scrollY })));
  editor.setState(state);

  const row = Object.assign(document.createElement("span"), { className: "editor-actions" });
  for (const [action, textContent] of Object.entries(buttons)) {
    const onclick = () => editor.postMessage(action);
    row.append(Object.assign(document.createElement("button"), { textContent, onclick }));
  }
  document.querySelector("nav")?.append(row);
}`;

/** Pages quote what agents wrote, so the policy is set here, whatever the page itself declares. */
export function inShell(html: string, { nonce, subject, buttons }: Shell): string {
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  const given = JSON.stringify({ subject, buttons }).replaceAll("<", "\\u003c");
  return [
    html.includes("<head>") ? html.replace("<head>", `<head>${meta}`) : meta + html,
    `<style nonce="${nonce}">${STYLE}</style>`,
    `<script nonce="${nonce}">(${SCRIPT})(${given})</script>`,
  ].join("\n");
}

export function messagePage(message: string): string {
  const text = message.replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<!doctype html><html lang="en"><head></head><body><p>${text}</p></body></html>`;
}
