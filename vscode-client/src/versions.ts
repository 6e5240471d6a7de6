/** Read-only versions of a file: the snapshot's, an agent's, or a patch's preview. */

import { createHash } from "node:crypto";
import * as vscode from "vscode";

export const VERSION_SCHEME = "arena";
const TEXT_SCHEME = "arena-text";

/** Where the server unpacks a trial's files, and the output that a judge cites. */
const TRIAL_FILE = /\/files\/\d{8}-[^/]+\/[^/]+\/([^/]+)\/(\d+)\/(before|after|agent)\/(.+)$/;
const OUTPUT_FILE = /\/files\/(evidence)\/[0-9a-f]{16}\/([^/]+)$/;

/**
 * The server names a file in its cache. Shown as `agent/path` instead, it cannot be edited by
 * mistake, its breadcrumbs say whose it is, and other linters leave it alone.
 */
export function fromServer(stored: string): vscode.Uri {
  const uri = vscode.Uri.parse(stored);
  if (uri.scheme !== "file") return uri;
  const [, agent, repeat, side, path] = TRIAL_FILE.exec(uri.path) ?? [];
  const owner = side === "before" ? "snapshot" : repeat === "1" ? agent : `${agent} #${repeat}`;
  const shown = path ? `${owner}/${path}` : OUTPUT_FILE.exec(uri.path)?.slice(1).join("/");
  return shown
    ? uri.with({ scheme: VERSION_SCHEME, authority: "", path: `/${shown}`, query: String(uri) })
    : uri;
}

export function toServer(uri: vscode.Uri): string {
  return uri.scheme === VERSION_SCHEME && uri.query && !uri.fragment ? uri.query : String(uri);
}

/** A version shown under its path alone. With nothing `stored`, it reads as empty. */
export function plainVersion(path: string, stored: string | null): vscode.Uri {
  const query = stored ?? "";
  return vscode.Uri.from({ scheme: VERSION_SCHEME, path: `/${path}`, query, fragment: "plain" });
}

const texts = new Map<string, string>();

/** Evidence that is in no file, such as a command's output. */
export function textUri(name: string, text: string): vscode.Uri {
  const query = createHash("sha256").update(text).digest("hex");
  texts.set(query, text);
  return vscode.Uri.from({ scheme: TEXT_SCHEME, path: `/${name}`, query });
}

export function registerVersions(): vscode.Disposable {
  const { fs } = vscode.workspace;
  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions();
  };
  const nothing = { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 };
  const files: vscode.FileSystemProvider = {
    stat: ({ query }) => (query ? fs.stat(vscode.Uri.parse(query)) : nothing),
    readFile: ({ query }) => (query ? fs.readFile(vscode.Uri.parse(query)) : new Uint8Array()),
    readDirectory: () => [],
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => vscode.Disposable.from(),
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(VERSION_SCHEME, files, {
      isCaseSensitive: true,
      isReadonly: new vscode.MarkdownString("This is a record of a run, and cannot be edited."),
    }),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.query),
    }),
  );
}
