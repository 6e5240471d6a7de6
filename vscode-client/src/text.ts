/** Text from packs and agents stays text, whatever the widget would make of it. */

import * as vscode from "vscode";
import type { RunHeading } from "./protocol";

/** One line, with no `$(icon)` for a label to draw. */
export function label(text: string): string {
  return text.replace(/\s+/g, " ").trim().replaceAll("$(", "$\u200b(");
}

/** Notifications turn `[text](command:...)` into a link that runs the command. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

export function tooltip(heading: string, text = "", code = ""): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString("**").appendText(heading.trim()).appendMarkdown("**");
  if (text) markdown.appendMarkdown("\n\n").appendText(text);
  return code ? markdown.appendCodeblock(code.slice(0, 2000), "text") : markdown;
}

export function standingsTooltip(
  heading: string,
  { standings }: Pick<RunHeading, "standings">,
  footer = "",
): vscode.MarkdownString {
  const lines = standings.map(({ agent, result }) => `${agent}: ${result}`);
  return tooltip(heading, [...lines, footer].join("\n").trim());
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function moment(timestamp: string): string {
  const date = new Date(timestamp);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString(vscode.env.language, { ...day, hour: "numeric", minute: "2-digit" });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
