/** Packs and their judges as items of the Testing view. */

import * as vscode from "vscode";
import { canonical, type Packs } from "../../packs";
import type { JudgeInfo, PackInfo } from "../../protocol";
import { label } from "../../text";

/** Which command gave a judge its state. */
export type Origin = keyof PackInfo["stale"];

export class TestItems {
  private readonly origins = new WeakMap<vscode.TestItem, Origin>();
  private readonly fingerprints = new WeakMap<vscode.TestItem, string | null>();
  private clearings = 0;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly packs: Packs,
  ) {
    packs.onDidChange(() => this.update());
    this.update();
  }

  /** VS Code can only clear all extensions' results at once. It keeps them by id, so ours change. */
  clearResults(): void {
    this.clearings += 1;
    // The failures of the newest test run stay in the editor until there is a newer one.
    this.controller.createTestRun(new vscode.TestRunRequest([]), "Results cleared", false).end();
    this.update();
  }

  /** Without an origin, the judges are at work and cannot be out of date. */
  follow(judges: vscode.TestItem[], origin?: Origin): void {
    for (const item of judges) {
      if (origin) this.origins.set(item, origin);
      else this.origins.delete(item);
    }
  }

  pack(uri: string): vscode.TestItem | undefined {
    return this.controller.items.get(this.idOf(uri));
  }

  ofTask(uris: string[], task: string): vscode.TestItem | undefined {
    const uri = uris.find((each) => this.packs.get(each)?.id === task);
    return uri ? this.pack(uri) : undefined;
  }

  private idOf(uri: string): string {
    return `${this.clearings} ${canonical(uri)}`;
  }

  private update(): void {
    this.controller.items.replace(this.packs.all.map((pack) => this.packItem(pack)));
  }

  private packItem(pack: PackInfo): vscode.TestItem {
    const uri = vscode.Uri.parse(pack.uri);
    const item =
      this.pack(pack.uri) ?? this.controller.createTestItem(this.idOf(pack.uri), "", uri);
    item.label = label(pack.title);
    item.description = pack.problem ? "has errors" : (pack.id ?? undefined);
    // A half-typed pack keeps the judges that it last had, so that their results stay.
    if (!pack.problem || pack.judges.length) {
      item.children.replace(pack.judges.map((judge) => this.judgeItem(item, judge)));
    }
    const judges = childrenOf(item.children);
    const outdated = judges.filter((judge) => this.isOutdated(judge, pack));
    if (outdated.length) {
      this.controller.invalidateTestResults(outdated.length === judges.length ? item : outdated);
    }
    return item;
  }

  private isOutdated(judge: vscode.TestItem, { stale }: PackInfo): boolean {
    const origin = this.origins.get(judge);
    return origin !== undefined && stale[origin].includes(judge.id);
  }

  private judgeItem(pack: vscode.TestItem, judge: JudgeInfo): vscode.TestItem {
    const known = pack.children.get(judge.id);
    const item = known ?? this.controller.createTestItem(judge.id, "", pack.uri);
    const { start, end } = judge.range;
    item.label = label(judge.label);
    item.description = judge.type ?? undefined;
    item.range = new vscode.Range(start.line, start.character, end.line, end.character);
    if (known && this.fingerprints.get(item) !== judge.fingerprint) {
      this.controller.invalidateTestResults(item);
    }
    this.fingerprints.set(item, judge.fingerprint);
    return item;
  }
}

export function childrenOf(parent: vscode.TestItemCollection): vscode.TestItem[] {
  return [...parent].map(([, item]) => item);
}
