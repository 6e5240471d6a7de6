// Generated from arena_ls/server/messages by `make generate`. Do not edit.

export interface Protocol {
  commands: Commands;
  notifications: Notifications;
  initializationOptions: ClientOptions;
  failureData: FailureData;
}
export interface Commands {
  /**
   * Compares agents on one pack or several, and stores the run.
   */
  "arena.run": {
    arguments: ComparisonArguments;
    answer: Run;
  };
  /**
   * Compares an edited instruction file with the committed one, until decided. Without `agent`, the server asks for one.
   */
  "arena.compareInstructions": {
    arguments: InstructionsArguments;
    answer: Run;
  };
  /**
   * Gives the packs and agents for that comparison, and runs nothing.
   */
  "arena.planInstructions": {
    arguments: InstructionsArguments;
    answer: InstructionsPlan;
  };
  /**
   * Says what `arena.run` is likely to take, and can show. It needs `agents`.
   */
  "arena.forecast": {
    arguments: ComparisonArguments;
    answer: Forecast;
  };
  /**
   * Says whether `arena.run` could be sealed, and what it risks if it is not.
   */
  "arena.checkNetwork": {
    arguments: ComparisonArguments;
    answer: SealingOffer;
  };
  /**
   * Says what `arena.run` would warn of its agents' instructions. It may take snapshots.
   */
  "arena.checkInstructions": {
    arguments: ComparisonArguments;
    answer: InstructionWarnings;
  };
  /**
   * Proves a pack's judges against its reference and wrong solutions.
   */
  "arena.prove": {
    arguments: ProveArguments;
    answer: SummarisedProof;
  };
  /**
   * Has an agent draft a prompt and hidden tests, and try the task. Without `assist`, the server asks for an agent, and then whether to spend.
   */
  "arena.improve": {
    arguments: ImproveArguments;
    answer: ImprovedPack;
  };
  /**
   * Says what `arena.improve` would spend. It needs `assist`.
   */
  "arena.planImprovement": {
    arguments: ImproveArguments;
    answer: ImprovementPlan;
  };
  /**
   * Gives the mutants that the last proof let through. A plain client is shown their diff.
   */
  "arena.showSurvivors": {
    arguments: ShowSurvivorsArguments;
    answer: ShownSurvivors;
  };
  /**
   * Adds a surviving mutant to the pack's wrong solutions.
   */
  "arena.saveSurvivor": {
    arguments: SettleSurvivorArguments;
    answer: null;
  };
  /**
   * Notes in the pack that a surviving mutant is harmless.
   */
  "arena.dismissSurvivor": {
    arguments: SettleSurvivorArguments;
    answer: null;
  };
  /**
   * Runs a pack's judges on the working tree.
   */
  "arena.judge": {
    arguments: JudgeTreeArguments;
    answer: Judgement;
  };
  /**
   * Runs the trials that a stored run is missing.
   */
  "arena.resume": {
    arguments: ResumeArguments;
    answer: Run;
  };
  /**
   * Says what `arena.resume` is likely to take, and can show.
   */
  "arena.forecastResume": {
    arguments: ResumeArguments;
    answer: Forecast;
  };
  /**
   * Adds repeats to a finished run.
   */
  "arena.extend": {
    arguments: ExtendArguments;
    answer: Run;
  };
  /**
   * Says what `arena.extend` is likely to take, and can show.
   */
  "arena.forecastExtension": {
    arguments: ExtendArguments;
    answer: Forecast;
  };
  /**
   * Makes a new run from a run's stored packs and snapshots.
   */
  "arena.rerun": {
    arguments: StoredRunArguments;
    answer: Run;
  };
  /**
   * Says what `arena.rerun` is likely to take, and can show.
   */
  "arena.forecastRerun": {
    arguments: StoredRunArguments;
    answer: Forecast;
  };
  /**
   * Makes a new run of a run's patches, judged by the packs as they are shown.
   */
  "arena.rejudge": {
    arguments: StoredRunArguments;
    answer: Run;
  };
  /**
   * Stops jobs. A stopped comparison answers with its cancelled run.
   */
  "arena.cancel": {
    arguments: CancelArguments;
    answer: CancelledJobs;
  };
  /**
   * Hides runs and proofs from the editor, and deletes none.
   */
  "arena.clearResults": {
    arguments: PlaceArguments;
    answer: null;
  };
  /**
   * Lists the workspace's packs and the open ones, with their judges.
   */
  "arena.listPacks": {
    arguments: ListPacksArguments;
    answer: PackList;
  };
  /**
   * Finds a run's judge in its pack, which may have been renamed or reordered.
   */
  "arena.findJudge": {
    arguments: FindJudgeArguments;
    answer: JudgeLocation;
  };
  /**
   * Lists the templates for a new pack.
   */
  "arena.listTemplates": {
    arguments: Arguments;
    answer: TemplateList;
  };
  /**
   * Lists commits that could become packs.
   */
  "arena.listCommits": {
    arguments: PlaceArguments;
    answer: CommitList;
  };
  /**
   * Lists the repository's devcontainers, in which packs can be made.
   */
  "arena.listDevcontainers": {
    arguments: PlaceArguments;
    answer: DevcontainerList;
  };
  /**
   * Says what `arena.newPack` would refuse before it runs anything.
   */
  "arena.checkNewPack": {
    arguments: CheckNewPackArguments;
    answer: NewPackCheck;
  };
  /**
   * Makes a pack from one of `commit`, `goal` and `template`.
   */
  "arena.newPack": {
    arguments: NewPackArguments;
    answer: NewPack;
  };
  /**
   * Makes new packs from the history, in `taskpacks`. A stopped job answers with those made.
   */
  "arena.mine": {
    arguments: MineArguments;
    answer: MinedPacks;
  };
  /**
   * Copies the demo pack and its repository. It overwrites nothing.
   */
  "arena.createDemo": {
    arguments: DemoArguments;
    answer: DemoPack;
  };
  /**
   * Lists the agents that can be compared, and the adapters for new variants.
   */
  "arena.listAgents": {
    arguments: ListAgentsArguments;
    answer: AgentList;
  };
  /**
   * Says what `arena.addVariant` would refuse.
   */
  "arena.checkVariant": {
    arguments: CheckVariantArguments;
    answer: VariantCheck;
  };
  /**
   * Adds a variant to arena.toml, through the editor if the file is open.
   */
  "arena.addVariant": {
    arguments: AddVariantArguments;
    answer: AddedVariant;
  };
  /**
   * Lists the stored runs, newest first.
   */
  "arena.listRuns": {
    arguments: ListRunsArguments;
    answer: RunList;
  };
  /**
   * Reads a run's record.
   */
  "arena.getRun": {
    arguments: StoredRunArguments;
    answer: Run;
  };
  /**
   * Gives each pack's last run as one state for each judge, for a test explorer.
   */
  "arena.lastResults": {
    arguments: LastResultsArguments;
    answer: LastResultsList;
  };
  /**
   * Unpacks a trial's files as they were before and after the agent's work.
   */
  "arena.trialFiles": {
    arguments: TrialFilesArguments;
    answer: TrialFileList;
  };
  /**
   * Renders a run's report in the editor's colours.
   */
  "arena.reportPage": {
    arguments: ReportPageArguments;
    answer: HtmlPage;
  };
  /**
   * Renders the history of a repository's runs in the editor's colours.
   */
  "arena.historyPage": {
    arguments: HistoryPageArguments;
    answer: HtmlPage;
  };
  /**
   * Says what differs between two runs, and how their results moved. It is exploratory.
   */
  "arena.compare": {
    arguments: CompareRunsArguments;
    answer: RunDifferences;
  };
  /**
   * Renders what `arena.compare` finds in the editor's colours.
   */
  "arena.comparePage": {
    arguments: ComparePageArguments;
    answer: HtmlPage;
  };
  /**
   * Gives a run, or for CSV several, as a document for the client to save.
   */
  "arena.export": {
    arguments: ExportArguments;
    answer: ExportedDocument;
  };
  /**
   * Shows what a trial's patch would do to the working tree.
   */
  "arena.previewPatch": {
    arguments: PreviewPatchArguments;
    answer: PatchPreview;
  };
  /**
   * Applies a trial's patch to the working tree, as it was previewed.
   */
  "arena.applyPatch": {
    arguments: ApplyPatchArguments;
    answer: AppliedPatch;
  };
  /**
   * Marks a trial's answer as right or wrong, and adds its patch to the pack's solutions.
   */
  "arena.markTrial": {
    arguments: MarkTrialArguments;
    answer: MarkedTrial;
  };
}
export interface ComparisonArguments {
  /**
   * A pack's URI, or `core:<id>`. An open pack counts as it is shown, saved or not.
   */
  uri?: string | null;
  /**
   * Several packs.
   */
  uris?: string[];
  /**
   * Without them, the server asks for one at a time.
   */
  agents?: string[] | null;
  repeat?: number | null;
  /**
   * A URI, or a path from the workspace folder.
   */
  repo?: string | null;
  retries?: number | null;
  scoreMode?: string | null;
  maxConcurrency?: number | null;
  agentTimeoutMs?: number | null;
  cluster?: string | null;
  maxCostUsd?: number | null;
  /**
   * Runs in rounds until the evidence decides. `repeat` is then the most.
   */
  untilDecided?: boolean;
  /**
   * The agent that the others are measured against.
   */
  baseline?: string | null;
  /**
   * How far a success rate may fall short of the baseline's, such as 0.1.
   */
  margin?: number | null;
  /**
   * By default `open`. Sealed agents reach only their model.
   */
  network?: ("open" | "sealed") | null;
  /**
   * What they may reach besides: `HOST`, `HOST:PORT` or `*.DOMAIN`.
   */
  allowedHosts?: string[];
}
/**
 * One comparison.
 */
export interface Run {
  schemaVersion: "arena.run/v1";
  runId: string;
  createdAt: string;
  arenaVersion: string;
  state: "running" | "complete" | "cancelled" | "interrupted" | "cost-limit";
  repository: string;
  rerunOf: string | null;
  lockDifferences: string[];
  rejudgeOf: string | null;
  settings: RunSettings;
  design: Design;
  variants: VariantRecord[];
  tasks: TaskRecord[];
  trials: Trial[];
  caveats: Caveat[];
  statistics: SuiteStatistics | null;
  decision: Decision | null;
  damaged: string[];
}
export interface RunSettings {
  repeat: number;
  retries: number;
  scoreMode:
    | "practical"
    | "balanced"
    | "issue-resolution"
    | "efficiency-first"
    | "rotating-tasks"
    | "comprehensive";
  agentTimeoutMs: number;
  maxConcurrency: number;
  maxCostUsd: number | null;
  sandboxed: boolean;
  sandboxNote: string;
  network: "open" | "sealed";
  allowedHosts: string[];
  policyRelaxations: string[];
  cluster: string | null;
}
/**
 * Which trials were planned, when the run may stop, and how its variants are compared.
 */
export interface Design {
  plan: string;
  stoppingRule: string;
  taskTest: string;
  suiteTest: string;
  correction: string;
  level: number;
  decisionTest: string;
  baseline: string | null;
  margin: number | null;
  earlierLooks: number;
  [k: string]: unknown;
}
export interface VariantRecord {
  agent: string;
  tier: "supported" | "experimental" | "scripted" | "custom" | "blocked";
  preflight: Preflight;
  lock: VariantLock;
  equipment: EquipmentRecord | null;
  caveats: Caveat[];
}
export interface Preflight {
  state: "ready" | "unverified" | "missing" | "blocked";
  message: string;
  nextStep: string | null;
  version: string | null;
  billing: Billing | null;
}
/**
 * Who pays for a variant's model calls.
 */
export interface Billing {
  kind: "subscription" | "api-key" | "cloud";
  source: string;
  insteadOf: string | null;
}
/**
 * The settings that make two trials the same experiment.
 */
export interface VariantLock {
  adapter: string;
  version: string | null;
  provider: string | null;
  baseUrl: string | null;
  model: string | null;
  reasoning: string | null;
  permissions: string | null;
  command: string[] | null;
  isolated: boolean;
  instructions: {
    [k: string]: string;
  };
  code: {
    [k: string]: string;
  } | null;
  unpinned: string[];
  modelVariables: {
    [k: string]: string;
  };
  hosts: string[];
}
/**
 * The names of what a variant brings. The lock has the hashes, and no content is stored.
 */
export interface EquipmentRecord {
  instructions: string[] | null;
  skills: string[];
  mcpServers: string[];
  files: string[];
}
export interface Caveat {
  code: string;
  message: string;
  routine: boolean;
  task: string | null;
  agent: string | null;
  judge: string | null;
  key: string | null;
}
export interface TaskRecord {
  task: string;
  title: string;
  packPath: string;
  judgeLines: {
    [k: string]: number;
  };
  identity: string;
  packHash: string;
  snapshotHash: string;
  baseCommit: string | null;
  image: ImageRecord | null;
  ownRepository: boolean;
  upstream: Upstream | null;
  scoped: boolean;
  basicChecks: boolean;
  draftPrompt: boolean;
  unstatedExpectations: UnstatedExpectation[];
  tokenBudget: number | null;
  proof: "proven" | "disproven" | "stale" | "none";
  flakyInProof: string[];
  survivingMutants: string[];
  baseline: JudgeResult[];
  redOnReference: string[];
  ranking: string[];
  winner: string | null;
  statistics: TaskStatistics | null;
}
/**
 * The image of a pack that has a `container`, and the limits that were in force there.
 */
export interface ImageRecord {
  name: string;
  id: string;
  digest: string | null;
  recipe: string | null;
  engine: "podman" | "docker";
  memoryBytes: number | null;
  processes: number | null;
  diskBytes: number | null;
}
/**
 * Where the answer to a task from the repository's history may be published.
 */
export interface Upstream {
  remotes: string[];
  packages: string[];
}
export interface UnstatedExpectation {
  description: string;
  path: string;
  line: number;
}
export interface JudgeResult {
  id: string;
  label: string;
  type: string;
  verdict: "passed" | "failed" | "skipped" | "error";
  critical: boolean;
  weight: number;
  message: string;
  evidence: Evidence[];
  remedy: string | null;
  durationMs: number;
  tests: {
    [k: string]: "passed" | "failed" | "skipped";
  } | null;
  testFiles: {
    [k: string]: string;
  };
  runErrors: string[] | null;
  control: Control | null;
  failToPass: Tally | null;
  passToPass: Tally | null;
  lint: LintCounts | null;
  fingerprint: string;
}
/**
 * One thing that a person can act on: a failing test, a lint finding, a diff, some output.
 */
export interface Evidence {
  kind: "test" | "lint" | "diff" | "value" | "file" | "output";
  message: string;
  detail: string;
  path: string | null;
  line: number | null;
  column: number | null;
}
/**
 * What judging the reference, or the untouched snapshot again, adds to a baseline.
 */
export interface Control {
  reference: ("passed" | "failed" | "skipped" | "error") | null;
  newTests: {
    [k: string]: string;
  };
  otherTests: string[];
  changingTests: string[];
  runErrors: string[];
}
export interface Tally {
  passed: number;
  total: number;
}
export interface LintCounts {
  errors: number;
  warnings: number;
}
/**
 * How the variants did on one task.
 */
export interface TaskStatistics {
  finding:
    "winner" | "inconclusive" | "no-rival" | "no-evidence" | "passes-untouched" | "unknown-design";
  sentence: string;
  standings: Standing[];
  test: string;
  level: number;
  contrasts: Contrast[];
  moreTrials: number | null;
  flakiness: Flakiness[];
}
/**
 * How one variant did on one task. Rates and spreads cover its scored trials.
 */
export interface Standing {
  agent: string;
  rank: number | null;
  outcomes: {
    [k: string]: number;
  };
  scored: number;
  successes: number;
  successRate: number | null;
  interval: Interval | null;
  firstPassRate: number | null;
  passAtK: number[];
  passAllK: number[];
  score: Spread | null;
  durationMs: Spread | null;
  costUsd: Spread | null;
  costQuality: "known" | "estimated" | "unavailable";
}
export interface Interval {
  low: number;
  high: number;
}
export interface Spread {
  count: number;
  mean: number;
  median: number;
  low: number;
  high: number;
  deviation: number | null;
}
/**
 * An exact test between two variants, of which `first` did at least as well.
 */
export interface Contrast {
  first: string;
  second: string;
  pValue: number;
  adjustedPValue: number;
  toldApart: boolean;
}
/**
 * How steady one judge's verdict was over one variant's repeats.
 */
export interface Flakiness {
  judge: string;
  agent: string;
  passed: number;
  failed: number;
  rate: number;
  samePatch: boolean;
}
/**
 * One repeat of a variant on a task. After retries, it holds the last attempt's verdicts.
 */
export interface Trial {
  judges: JudgeResult[];
  changedFiles: string[];
  patchHash: string;
  judgedFiles: string[];
  protectedEdits: string[];
  addedTests: string[];
  precision: number | null;
  teardownFailures: string[];
  suspiciousLines: SuspiciousLine[];
  blockedHosts: string[];
  blockedEndpoints: string[];
  skippedSetup: string[];
  task: string;
  agent: string;
  adapter: string;
  repeat: number;
  retries: number;
  startedAt: string;
  ending:
    | "finished"
    | "crashed"
    | "timed-out"
    | "out-of-turns"
    | "preflight"
    | "login"
    | "rate-limit"
    | "outage"
    | "machine"
    | "agent-changed"
    | "cancelled";
  message: string;
  lastingError: ("login" | "billing" | "usage-limit" | "unknown-model") | null;
  durationMs: number | null;
  tokens: Tokens;
  cost: Cost;
  replacedUsd: number;
  model: string | null;
  keySource: string | null;
  usageProblem: string;
  variantFilesEdited: string[];
  leftWorkspace: boolean;
  upstreamFetch: string;
  patchDigest: string | null;
  mark: ("right" | "wrong") | null;
  outcome: "passed" | "partial" | "critical-failed" | "failed" | "unscored" | "cancelled";
  score: number | null;
  breakdown: ScoreBreakdown | null;
  caveats: Caveat[];
}
/**
 * A line of a patch that aims at the tests. It is a reason to read, and never a verdict.
 */
export interface SuspiciousLine {
  path: string;
  line: number;
  kind: "special-case" | "equals-everything" | "runner-tampering" | "debugger";
  text: string;
  reason: string;
}
/**
 * Buckets that never overlap: `input` is fresh input, and `output` includes reasoning.
 */
export interface Tokens {
  input: number | null;
  cacheRead: number | null;
  cacheWrite: number | null;
  output: number | null;
  quality: "known" | "estimated" | "unavailable";
}
export interface Cost {
  usd: number | null;
  quality: "known" | "estimated" | "unavailable";
}
/**
 * A score, broken down into its components, weights and band.
 */
export interface ScoreBreakdown {
  mode: string;
  band: Interval;
  formula: string;
  basis: "W" | "C";
  mean: number;
  base: number;
  components: ScoreComponent[];
  dropped: DroppedComponent[];
}
export interface ScoreComponent {
  name: string;
  value: number | null;
  weight: number;
  points: number | null;
}
export interface DroppedComponent {
  name: string;
  reason: string;
}
/**
 * How the variants did over several tasks. Scores of different tasks are never added.
 */
export interface SuiteStatistics {
  finding:
    "winner" | "inconclusive" | "no-rival" | "no-evidence" | "passes-untouched" | "unknown-design";
  sentence: string;
  winner: string | null;
  standings: SuiteStanding[];
  test: string;
  level: number;
  contrasts: SuiteContrast[];
  moreTasks: number | null;
  leftOut: string[];
}
export interface SuiteStanding {
  agent: string;
  tasks: number;
  solved: number;
  successRate: number | null;
}
/**
 * The tasks on which `first` succeeded more often, less often and as often.
 */
export interface SuiteContrast {
  first: string;
  second: string;
  pValue: number;
  adjustedPValue: number;
  toldApart: boolean;
  won: number;
  lost: number;
  level: number;
}
/**
 * About mean success on these tasks, in which repeats count. `winner` is about any task.
 */
export interface Decision {
  finding: "better" | "as-good" | "undecided";
  choice: string | null;
  headline: string;
  sentence: string;
  remarks: string[];
  obstacle:
    | (
        | "no-rival"
        | "no-evidence"
        | "passes-untouched"
        | "unknown-design"
        | "unfinished"
        | "unscored"
        | "no-success"
        | "too-close"
      )
    | null;
  test: string;
  level: number;
  secondLook: boolean;
  exploratory: boolean;
  baseline: string | null;
  margin: number | null;
  rounds: number;
  tasks: string[];
  unscored: number;
  gap: Gap | null;
  claims: Claim[];
  dropped: DroppedVariant[];
  repeatsToDecide: number | null;
}
/**
 * How `agent` did against `rival`, over the complete rounds that both took part in.
 */
export interface Gap {
  agent: string;
  rival: string;
  successes: number;
  scored: number;
  rivalSuccesses: number;
  rivalScored: number;
  aheadOn: string[];
  behindOn: string[];
  costRatio: number | null;
}
/**
 * The evidence that `agent` is better than `rival`, or at most the margin worse.
 */
export interface Claim {
  agent: string;
  rival: string;
  finding: "better" | "as-good";
  rounds: number;
  evidence: number;
  threshold: number;
  shown: boolean;
}
export interface DroppedVariant {
  agent: string;
  beatenBy: string;
  round: number;
}
export interface InstructionsArguments {
  /**
   * A file such as AGENTS.md. It counts as it is shown, saved or not.
   */
  uri: string;
  /**
   * The agent that tries both versions.
   */
  agent?: string | null;
  /**
   * The most that may run.
   */
  repeat?: number | null;
  /**
   * Without it, the server offers a seal where one matters and works.
   */
  network?: ("open" | "sealed") | null;
  allowedHosts?: string[];
}
export interface InstructionsPlan {
  /**
   * The file, from the top of the repository.
   */
  path: string;
  /**
   * Whether it is compared with its absence, as it has no commit.
   */
  isNew: boolean;
  /**
   * The repository's packs.
   */
  uris: string[];
  /**
   * The names of those left out for their errors.
   */
  brokenPacks: string[];
  /**
   * The agents that read the file.
   */
  readers: string[];
  /**
   * With `agent`: the baseline and the edited variant, as `agents` takes them.
   */
  variants: string[];
}
export interface Forecast {
  trials: number;
  costUsd: number | null;
  durationMs: number | null;
  smallestGap: number | null;
  plan: string;
  summary: string;
  warnings: string[];
}
export interface SealingOffer {
  /**
   * Why the network cannot be sealed here.
   */
  obstacle: string | null;
  /**
   * What an open network risks with these packs and agents.
   */
  risk: string | null;
  /**
   * Those given, as a run records them.
   */
  allowedHosts: string[];
}
export interface InstructionWarnings {
  /**
   * That they give a fix away, or do not reach a task.
   */
  warnings: string[];
}
export interface ProveArguments {
  /**
   * A pack's URI, or `core:<id>`. An open pack counts as it is shown, saved or not.
   */
  uri: string;
  /**
   * A URI, or a path from the workspace folder.
   */
  repo?: string | null;
  ablate?: boolean;
  /**
   * Also judge mutants of the reference solution.
   */
  mutate?: boolean;
  maxMutants?: number | null;
}
export interface SummarisedProof {
  schemaVersion: "arena.proof/v1";
  task: string;
  createdAt: string;
  proven: boolean;
  problems: string[];
  judges: JudgeProof[];
  wrongSolutions: WrongSolutionProof[];
  alternativeSolutions: AlternativeSolutionProof[];
  ablation: Hunk[] | null;
  strength: Strength | null;
  caveats: Caveat[];
  baseline: JudgeResult[];
  reference: JudgeResult[];
  exam: string;
  key: string;
  image: string | null;
  summary: string;
}
export interface JudgeProof {
  id: string;
  before: "passed" | "failed" | "skipped" | "error";
  after: ("passed" | "failed" | "skipped" | "error") | null;
  worth:
    | (
        | "catches the defect"
        | "guards against regressions"
        | "fails even on the reference"
        | "flaky"
      )
    | null;
  message: string;
  flakyTests: string[];
  fingerprint: string;
}
export interface WrongSolutionProof {
  name: string;
  rejectedBy: string[];
  applies: boolean;
  cause: string;
}
export interface AlternativeSolutionProof {
  name: string;
  failedBy: string[];
  applies: boolean;
  cause: string;
}
/**
 * A part of the reference solution.
 */
export interface Hunk {
  path: string;
  line: number;
  text: string;
  missedBy: string[];
}
export interface Strength {
  mutants: number;
  possible: number;
  survivors: Survivor[];
  settled: Survivor[];
  judge: string | null;
  key: string;
}
/**
 * A mutant of the reference solution that every critical judge passes.
 */
export interface Survivor {
  id: string;
  path: string;
  line: number;
  change: string;
  diff: string;
  patch: string;
  patchEncoding: "utf-8" | "latin-1";
}
export interface ImproveArguments {
  /**
   * A pack's URI. It must be saved.
   */
  uri: string;
  /**
   * A URI, or a path from the workspace folder.
   */
  repo?: string | null;
  /**
   * The agent to pay.
   */
  assist?: string | null;
  /**
   * By default, all three goes.
   */
  only?: ("prompt" | "tests" | "attempt")[];
  /**
   * Also replace a prompt that is no draft.
   */
  rewritePrompt?: boolean;
  maxMutants?: number | null;
  /**
   * No go starts once it is spent.
   */
  maxCostUsd?: number | null;
}
export interface ImprovedPack {
  improvement: Improvement;
  /**
   * The URI of a file with the reviews and the diff.
   */
  report: string | null;
}
export interface Improvement {
  schemaVersion: "arena.improvement/v1";
  task: string;
  path: string;
  agent: string;
  changed: boolean;
  proven: boolean;
  cancelled: boolean;
  summary: string;
  drafts: DraftReview[];
  problems: string[];
  diff: string;
  survivorsBefore: number | null;
  survivorsAfter: number | null;
  attempt: BlindAttempt | null;
  goes: number;
  costUsd: number | null;
  answers: string | null;
}
export interface DraftReview {
  kind: "prompt" | "test" | "wrong-solution";
  name: string;
  kept: boolean;
  reason: string;
  tests: string[];
}
/**
 * The agent's answer to the task, given only the prompt.
 */
export interface BlindAttempt {
  solved: boolean | null;
  reason: string;
  failures: string[];
  patch: string | null;
}
/**
 * What would be spent.
 */
export interface ImprovementPlan {
  agent: string;
  goes: ("prompt" | "tests" | "attempt")[];
  costUsd: number | null;
  summary: string;
  notes: string[];
}
export interface ShowSurvivorsArguments {
  /**
   * A pack's URI.
   */
  uri: string;
  /**
   * One mutant. By default, every survivor.
   */
  id?: string | null;
  repo?: string | null;
}
export interface ShownSurvivors {
  survivors: ShownSurvivor[];
}
export interface ShownSurvivor {
  id: string;
  path: string;
  line: number;
  change: string;
  /**
   * The file's text, as the reference solution leaves it.
   */
  reference: string;
  mutant: string;
}
export interface SettleSurvivorArguments {
  /**
   * A pack's URI. It is edited on disk, so it must be saved.
   */
  uri: string;
  id: string;
  repo?: string | null;
}
export interface JudgeTreeArguments {
  /**
   * A pack's URI, or `core:<id>`. An open pack counts as it is shown, saved or not.
   */
  uri: string;
  /**
   * One judge. By default, all of them.
   */
  id?: string | null;
  /**
   * A URI, or a path from the workspace folder.
   */
  repo?: string | null;
}
/**
 * The judges' results on one patch.
 */
export interface Judgement {
  judges: JudgeResult[];
  changedFiles: string[];
  patchHash: string;
  judgedFiles: string[];
  protectedEdits: string[];
  addedTests: string[];
  precision: number | null;
  teardownFailures: string[];
  suspiciousLines: SuspiciousLine[];
  blockedHosts: string[];
  blockedEndpoints: string[];
  skippedSetup: string[];
}
export interface ResumeArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  redoUnscored?: boolean;
  maxCostUsd?: number | null;
}
export interface ExtendArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  /**
   * The new total. Without it, the server proposes the heading's `extension`.
   */
  repeat?: number | null;
  /**
   * Stops a run of fixed size at its decision.
   */
  untilDecided?: boolean;
  /**
   * For the whole run.
   */
  maxCostUsd?: number | null;
}
export interface StoredRunArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
}
export interface CancelArguments {
  /**
   * By default, every job.
   */
  job?: string | null;
}
export interface CancelledJobs {
  cancelled: number;
}
export interface PlaceArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
}
export interface ListPacksArguments {
  /**
   * One pack. By default, all of them.
   */
  uri?: string | null;
}
export interface PackList {
  packs: PackInfo[];
}
export interface PackInfo {
  uri: string;
  id: string | null;
  title: string;
  problem: string | null;
  judges: JudgeInfo[];
  lastRun: string | null;
  stale: StaleJudges;
}
export interface JudgeInfo {
  id: string;
  label: string;
  type: string | null;
  range: TextRange;
  fingerprint: string | null;
}
export interface TextRange {
  start: TextPosition;
  end: TextPosition;
}
export interface TextPosition {
  line: number;
  character: number;
}
/**
 * The judges whose last result no longer holds, by the command that gave it.
 */
export interface StaleJudges {
  run: string[];
  prove: string[];
  judge: string[];
}
export interface FindJudgeArguments {
  run: string;
  task: string;
  id: string;
}
export interface JudgeLocation {
  uri: string;
  range: TextRange;
}
/**
 * No keys.
 */
export interface Arguments {}
export interface TemplateList {
  templates: TemplateInfo[];
}
export interface TemplateInfo {
  name: string;
  description: string;
}
export interface CommitList {
  commits: CommitInfo[];
}
export interface CommitInfo {
  commit: string;
  subject: string;
}
export interface DevcontainerList {
  devcontainers: DevcontainerInfo[];
}
export interface DevcontainerInfo {
  /**
   * From the repository's root.
   */
  path: string;
  /**
   * Why it cannot be used.
   */
  problem: string | null;
}
export interface CheckNewPackArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  commit?: string | null;
  /**
   * Paths or globs where the change should go.
   */
  expect?: string[];
  /**
   * By default, it is detected.
   */
  testCommand?: string | null;
}
export interface NewPackCheck {
  problem: string | null;
  /**
   * The globs, as they were understood.
   */
  expect: string[];
}
export interface NewPackArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  commit?: string | null;
  /**
   * Paths or globs where the change should go.
   */
  expect?: string[];
  /**
   * By default, it is detected.
   */
  testCommand?: string | null;
  /**
   * For packs from commits: an image to run in.
   */
  image?: string | null;
  /**
   * Or a Dockerfile, from the repository's root.
   */
  dockerfile?: string | null;
  /**
   * Or a devcontainer.json, likewise.
   */
  devcontainer?: string | null;
  goal?: string | null;
  template?: string | null;
  /**
   * With `commit`: an agent to pay for a setup, and to improve the pack.
   */
  assist?: string | null;
  /**
   * With `assist`: when to stop.
   */
  maxCostUsd?: number | null;
  /**
   * With `assist`: do not improve the pack.
   */
  setupOnly?: boolean;
}
export interface NewPack {
  uri: string;
  summary: string;
  warnings: string[];
  /**
   * If it was improved: as for `arena.improve`.
   */
  report: string | null;
}
export interface MineArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  /**
   * For packs from commits: an image to run in.
   */
  image?: string | null;
  /**
   * Or a Dockerfile, from the repository's root.
   */
  dockerfile?: string | null;
  /**
   * Or a devcontainer.json, likewise.
   */
  devcontainer?: string | null;
  /**
   * How many new packs to make.
   */
  build: number;
  /**
   * How many commits to read.
   */
  depth?: number | null;
  /**
   * By default, it is detected.
   */
  testCommand?: string | null;
  /**
   * Also try the commits that were refused earlier.
   */
  retry?: boolean;
  /**
   * An agent to pay for setups, and to improve.
   */
  assist?: string | null;
  /**
   * With `assist`: do not improve the packs.
   */
  setupOnly?: boolean;
  /**
   * With `assist`: when to stop.
   */
  maxCostUsd?: number | null;
}
export interface MinedPacks {
  /**
   * Those that let the fewest mutants through first.
   */
  packs: NewPack[];
  refused: UnusedCommit[];
  /**
   * As `exists`, `duplicate` or `refused-earlier`.
   */
  skipped: UnusedCommit[];
  ending: "complete" | "no-more-candidates" | "cost-limit" | "cancelled";
  /**
   * The yield and the reasons.
   */
  summary: string;
}
export interface UnusedCommit {
  commit: string;
  subject: string;
  reason: string;
  message: string;
}
export interface DemoArguments {
  /**
   * The folder to copy it into.
   */
  uri: string;
}
export interface DemoPack {
  uri: string;
  agents: string[];
}
export interface ListAgentsArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  /**
   * Which agents to start, to check them. `all` asks for trust.
   */
  preflight?: "none" | "trusted" | "all";
}
export interface AgentList {
  agents: AgentInfo[];
  adapters: AdapterInfo[];
}
export interface AgentInfo {
  name: string;
  adapter: string;
  tier: "supported" | "experimental" | "scripted" | "custom" | "blocked";
  description: string;
  /**
   * Whether arena.toml names it.
   */
  configured: boolean;
  preflight: Preflight | null;
}
export interface AdapterInfo {
  name: string;
  tier: "supported" | "experimental" | "scripted" | "custom" | "blocked";
  description: string;
  /**
   * The keys that its variants may set in arena.toml.
   */
  keys: string[];
}
export interface CheckVariantArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  name?: string;
  fields: {
    [k: string]: unknown;
  };
}
export interface VariantCheck {
  problem: string | null;
}
export interface AddVariantArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  name: string;
  /**
   * Its keys in arena.toml.
   */
  fields: {
    [k: string]: unknown;
  };
}
export interface AddedVariant {
  uri: string;
  /**
   * Where it starts, counted from 0.
   */
  line: number;
}
export interface ListRunsArguments {
  limit?: number;
}
export interface RunList {
  runs: (RunHeading | DamagedRunHeading)[];
  total: number;
  /**
   * Where runs are stored, for a client to watch.
   */
  folders: string[];
}
/**
 * A run as a row of a list.
 */
export interface RunHeading {
  brief: string;
  standings: AgentResult[];
  uri: string;
  runId: string;
  title: string;
  createdAt: string;
  state: "running" | "complete" | "cancelled" | "interrupted" | "cost-limit";
  summary: string;
  headline: string;
  conclusion: string | null;
  /**
   * Each pack's URI, by its id.
   */
  packs: {
    [k: string]: string;
  };
  problem: null;
  actions: ("resume" | "rerun" | "rejudge")[];
  /**
   * Null if it cannot be extended.
   */
  extension: ExtensionOffer | null;
  /**
   * Empty unless it is running.
   */
  liveFigures: LiveFigure[];
  repeat: number;
  maxCostUsd: number | null;
  plannedTrials: number;
  endedTrials: number;
  unjudgedTrials: number;
  /**
   * Those of them that only `redoUnscored` runs again.
   */
  keptTrials: number;
  /**
   * Why a provider stopped a variant, and what to do.
   */
  stops: string[];
  progress: string;
  caveats: CaveatSummary[];
  tasks: {
    [k: string]: TaskSummary;
  };
}
export interface AgentResult {
  agent: string;
  result: string;
}
/**
 * How to extend a run, unless the user says otherwise.
 */
export interface ExtensionOffer {
  repeat: number;
  untilDecided: boolean;
  isAdvised: boolean;
}
/**
 * The evidence or the spending so far.
 */
export interface LiveFigure {
  label: string;
  sentence: string;
}
/**
 * A run's caveats with one code.
 */
export interface CaveatSummary {
  code: string;
  /**
   * The code in words.
   */
  title: string;
  routine: boolean;
  messages: string[];
}
export interface TaskSummary {
  brief: string;
  standings: AgentResult[];
  /**
   * In the order in which to list them.
   */
  agents: string[];
  trials: TrialSummary[];
}
export interface TrialSummary {
  agent: string;
  result: string;
  repeat: number;
}
export interface DamagedRunHeading {
  uri: string;
  runId: string;
  title: string;
  problem: string;
}
export interface LastResultsArguments {
  uris: string[];
}
export interface LastResultsList {
  packs: LastResults[];
}
export interface LastResults {
  uri: string;
  runId: string;
  createdAt: string;
  state: "running" | "complete" | "cancelled" | "interrupted" | "cost-limit";
  endedTrials: number;
  judges: LastJudgeResult[];
  /**
   * Those of no judge, such as a crash.
   */
  failures: string[];
}
export interface LastJudgeResult {
  id: string;
  state: "passed" | "failed" | "skipped" | "error";
  message: string;
}
export interface TrialFilesArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  task: string;
  agent: string;
  repeat?: number;
  /**
   * By default, the changed files.
   */
  paths?: string[] | null;
}
export interface TrialFileList {
  files: TrialFile[];
}
export interface TrialFile {
  path: string;
  before: string | null;
  after: string | null;
  /**
   * The version that the judges saw.
   */
  judged: string | null;
  /**
   * False if the run lacks a side.
   */
  kept: boolean;
}
export interface ReportPageArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  /**
   * For the page's scripts and styles, under a content security policy.
   */
  nonce?: string | null;
}
export interface HtmlPage {
  html: string;
}
export interface HistoryPageArguments {
  /**
   * A pack or a folder. By default, the workspace.
   */
  uri?: string | null;
  /**
   * For the page's scripts and styles, under a content security policy.
   */
  nonce?: string | null;
}
export interface CompareRunsArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  before: string;
  after: string;
}
/**
 * Two runs side by side.
 */
export interface RunDifferences {
  before: string;
  after: string;
  exploratory: true;
  sameWork: boolean;
  tasks: string[];
  edited: {
    [k: string]: ("prompt" | "snapshot")[];
  };
  leftOut: TaskLeftOut[];
  settings: Change[];
  variants: VariantShift[];
  removed: string[];
  added: string[];
  handovers: Handover[];
  caveats: Caveat[];
}
export interface TaskLeftOut {
  task: string;
  reason:
    | "only-before"
    | "only-after"
    | "other-judges"
    | "other-code"
    | "passes-untouched"
    | "not-scored";
}
/**
 * A setting that differs between two rows of history, or two runs.
 */
export interface Change {
  field: string;
  before: unknown;
  after: unknown;
}
/**
 * A variant in both runs. Its figures cover the shared tasks on which both scored it.
 */
export interface VariantShift {
  before: string;
  after: string;
  changes: Change[];
  tasks: string[];
  successRate: Shift | null;
  costUsd: Shift | null;
  costQuality: "known" | "estimated" | "unavailable";
  durationMs: Shift | null;
  gained: TaskMove[];
  lost: TaskMove[];
}
/**
 * A mean in which each task counts once, in both runs.
 */
export interface Shift {
  before: number;
  after: number;
  change: number;
  interval: Interval | null;
}
/**
 * A variant's successes on a task where its rate changed.
 */
export interface TaskMove {
  task: string;
  before: Tally;
  after: Tally;
}
/**
 * A task on which other variants now succeed most often. A list is empty if none succeeded.
 */
export interface Handover {
  task: string;
  before: string[];
  after: string[];
}
export interface ComparePageArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  before: string;
  after: string;
  /**
   * For the page's scripts and styles, under a content security policy.
   */
  nonce?: string | null;
}
export interface ExportArguments {
  /**
   * Folders or ids. Only CSV takes several.
   *
   * @minItems 1
   */
  runs: string[];
  format: "html" | "markdown" | "junit" | "csv" | "atif";
  /**
   * Leave out hidden tests, judges' output, diffs and traces.
   */
  redact?: boolean;
}
export interface ExportedDocument {
  /**
   * A name for its file.
   */
  name: string;
  text: string;
}
export interface PreviewPatchArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  task: string;
  agent: string;
  repeat?: number;
  include?: "judged" | "new-tests" | "all";
}
export interface PatchPreview {
  status: "applied" | "merged" | "already-applied" | "nothing-to-apply" | "conflict";
  message: string;
  conflicts: PatchConflict[];
  unjudged: string[];
  newTests: string[];
  files: PreviewedFile[];
  digest: string;
}
export interface PatchConflict {
  path: string;
  cause: string;
}
export interface PreviewedFile {
  path: string;
  before: string | null;
  after: string | null;
  change: "added" | "changed" | "deleted";
  merged: boolean;
  binary: boolean;
  uri: string;
  described: SideDescriptions | null;
}
/**
 * Words for each side, where a comparison of the text would show nothing or mislead.
 */
export interface SideDescriptions {
  before: string;
  after: string;
}
export interface ApplyPatchArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  task: string;
  agent: string;
  repeat?: number;
  include?: "judged" | "new-tests" | "all";
  /**
   * The preview's. If the files have changed since, it fails.
   */
  digest: string;
}
export interface AppliedPatch {
  status: "applied" | "merged" | "already-applied" | "nothing-to-apply" | "conflict";
  message: string;
  conflicts: PatchConflict[];
  unjudged: string[];
  newTests: string[];
  files: PatchedFile[];
  changedFiles: string[];
}
export interface PatchedFile {
  path: string;
  change: "added" | "changed" | "deleted";
  merged: boolean;
  binary: boolean;
}
export interface MarkTrialArguments {
  /**
   * A run's folder, as a URI or a path, or its id.
   */
  run: string;
  task: string;
  agent: string;
  repeat?: number;
  mark: "right" | "wrong";
}
export interface MarkedTrial {
  /**
   * The pack's.
   */
  uri: string;
  /**
   * The URI of the patch, beside the pack.
   */
  solution: string;
  /**
   * With the stored verdict, if there is one.
   */
  agrees: boolean | null;
  message: string;
}
export interface Notifications {
  "arena/runEvent":
    | JobStartedEvent
    | MessageEvent
    | RunStartedEvent
    | TrialStartedEvent
    | AgentActedEvent
    | TrialEndedEvent
    | RoundEndedEvent
    | CommitTriedEvent
    | JobEndedEvent;
  "arena/resultsChanged": ResultsChanged;
}
export interface JobStartedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  kind: "jobStarted";
  title: string;
}
/**
 * A stage is work outside a trial. A notice should still be seen when the job is over.
 */
export interface MessageEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  kind: "stage" | "notice";
  message: string;
}
export interface RunStartedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  kind: "runStarted";
  /**
   * Its folder.
   */
  run: string;
  plannedTrials: number;
}
export interface TrialStartedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  task: string;
  agent: string;
  repeat: number;
  kind: "trialStarted";
}
export interface AgentActedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  task: string;
  agent: string;
  repeat: number;
  kind: "agentActed";
  event: TraceEvent;
}
/**
 * One line of a trial's `trace.jsonl`, the same for every agent.
 */
export interface TraceEvent {
  kind: "message" | "reasoning" | "tool-call" | "tool-result" | "usage" | "error";
  atMs: number;
  text: string;
  tool?: string | null;
  callId?: string | null;
  arguments?: {
    [k: string]: unknown;
  } | null;
  tokens?: Tokens | null;
}
export interface TrialEndedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  task: string;
  agent: string;
  repeat: number;
  kind: "trialEnded";
  trial: Trial;
}
/**
 * The evidence and the spending so far, in a run until decided or an extension.
 */
export interface RoundEndedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  kind: "roundEnded";
  round: number;
  mostRounds: number;
  decision: Decision;
  /**
   * Over the whole run, as far as it is known.
   */
  spentUsd: number | null;
  /**
   * Replaces that of `runStarted`, as variants drop out.
   */
  plannedTrials: number;
  message: string;
}
export interface CommitTriedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  kind: "commitTried";
  commit: string;
  subject: string;
  /**
   * The URI of its proven pack.
   */
  pack: string | null;
  /**
   * Why it was refused.
   */
  reason: string | null;
  message: string;
}
export interface JobEndedEvent {
  job: string;
  command: string;
  /**
   * The packs concerned.
   */
  uris: string[];
  kind: "jobEnded";
  state: "done" | "cancelled" | "failed";
}
export interface ResultsChanged {
  uri: string;
}
/**
 * The initialization options. Never take them from a repository.
 */
export interface ClientOptions {
  /**
   * Authoring works, and nothing runs.
   */
  restricted?: boolean;
  /**
   * Send the notifications, in place of messages about notices and finished jobs.
   */
  runEvents?: boolean;
  /**
   * Let commands hold inline code.
   */
  allowEval?: boolean;
  /**
   * More programs that a pack may run.
   */
  allow?: string[];
  /**
   * By default, as in the user's settings.
   */
  sandbox?: ("auto" | "require" | "off") | null;
}
/**
 * The `data` of error -32803: the command could not be done.
 */
export interface FailureData {
  /**
   * `busy`: a run, or else the same command, is under way on that pack.
   */
  reason: "failed" | "declined" | "restricted" | "busy" | "bug";
  /**
   * Only with `failed`, and not always.
   */
  remedy?: OfferedRemedy | null;
}
/**
 * A way out, for a client that can offer a button.
 */
export interface OfferedRemedy {
  action:
    | "allow-eval"
    | "allow-program"
    | "baseline"
    | "choose-commit"
    | "choose-output"
    | "choose-repository"
    | "give-test-command"
    | "locate-pack"
    | "mend-setup"
    | "open-network"
    | "overwrite"
    | "prove"
    | "raise-cost-limit"
    | "raise-setup-timeout"
    | "redo-unscored"
    | "rejudge"
    | "relax-sandbox"
    | "repeat"
    | "rerun"
    | "resume"
    | "run"
    | "seal";
  /**
   * A program's name, a run's folder, or empty.
   */
  subject: string;
}
