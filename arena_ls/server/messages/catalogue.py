"""Every command and notification. The reference and the extension's types are made from it."""

from types import UnionType
from typing import NamedTuple

from pydantic import BaseModel

from arena_ls.results.history.differences import RunDifferences
from arena_ls.results.records.evidence import Judgement
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.improvement import ImprovementPlan
from arena_ls.results.records.run import Run
from arena_ls.server.messages import agents, instructions, jobs, mining, packs, patches, runs
from arena_ls.server.messages.base import Arguments
from arena_ls.server.messages.results_changed import ResultsChanged
from arena_ls.server.messages.run_events import RunEvent


class ServerCommand(NamedTuple):
    name: str
    arguments: type[Arguments]
    answer: type[BaseModel] | None
    description: str


class ServerNotification(NamedTuple):
    name: str
    params: type[BaseModel] | UnionType
    description: str


_COMMANDS = [
    ServerCommand(
        "arena.run",
        jobs.ComparisonArguments,
        Run,
        "Compares agents on one pack or several, and stores the run.",
    ),
    ServerCommand(
        "arena.compareInstructions",
        instructions.InstructionsArguments,
        Run,
        "Compares an edited instruction file with the committed one, until decided. "
        "Without `agent`, the server asks for one.",
    ),
    ServerCommand(
        "arena.planInstructions",
        instructions.InstructionsArguments,
        instructions.InstructionsPlan,
        "Gives the packs and agents for that comparison, and runs nothing.",
    ),
    ServerCommand(
        "arena.forecast",
        jobs.ComparisonArguments,
        Forecast,
        "Says what `arena.run` is likely to take, and can show. It needs `agents`.",
    ),
    ServerCommand(
        "arena.checkNetwork",
        jobs.ComparisonArguments,
        jobs.SealingOffer,
        "Says whether `arena.run` could be sealed, and what it risks if it is not.",
    ),
    ServerCommand(
        "arena.checkInstructions",
        jobs.ComparisonArguments,
        instructions.InstructionWarnings,
        "Says what `arena.run` would warn of its agents' instructions. It may take snapshots.",
    ),
    ServerCommand(
        "arena.prove",
        jobs.ProveArguments,
        jobs.SummarisedProof,
        "Proves a pack's judges against its reference and wrong solutions.",
    ),
    ServerCommand(
        "arena.improve",
        jobs.ImproveArguments,
        jobs.ImprovedPack,
        "Has an agent draft a prompt and hidden tests, and try the task. "
        "Without `assist`, the server asks for an agent, and then whether to spend.",
    ),
    ServerCommand(
        "arena.planImprovement",
        jobs.ImproveArguments,
        ImprovementPlan,
        "Says what `arena.improve` would spend. It needs `assist`.",
    ),
    ServerCommand(
        "arena.showSurvivors",
        patches.ShowSurvivorsArguments,
        patches.ShownSurvivors,
        "Gives the mutants that the last proof let through. A plain client is shown their diff.",
    ),
    ServerCommand(
        "arena.saveSurvivor",
        patches.SettleSurvivorArguments,
        None,
        "Adds a surviving mutant to the pack's wrong solutions.",
    ),
    ServerCommand(
        "arena.dismissSurvivor",
        patches.SettleSurvivorArguments,
        None,
        "Notes in the pack that a surviving mutant is harmless.",
    ),
    ServerCommand(
        "arena.judge",
        jobs.JudgeTreeArguments,
        Judgement,
        "Runs a pack's judges on the working tree.",
    ),
    ServerCommand(
        "arena.resume", runs.ResumeArguments, Run, "Runs the trials that a stored run is missing."
    ),
    ServerCommand(
        "arena.forecastResume",
        runs.ResumeArguments,
        Forecast,
        "Says what `arena.resume` is likely to take, and can show.",
    ),
    ServerCommand("arena.extend", runs.ExtendArguments, Run, "Adds repeats to a finished run."),
    ServerCommand(
        "arena.forecastExtension",
        runs.ExtendArguments,
        Forecast,
        "Says what `arena.extend` is likely to take, and can show.",
    ),
    ServerCommand(
        "arena.rerun",
        runs.StoredRunArguments,
        Run,
        "Makes a new run from a run's stored packs and snapshots.",
    ),
    ServerCommand(
        "arena.forecastRerun",
        runs.StoredRunArguments,
        Forecast,
        "Says what `arena.rerun` is likely to take, and can show.",
    ),
    ServerCommand(
        "arena.rejudge",
        runs.StoredRunArguments,
        Run,
        "Makes a new run of a run's patches, judged by the packs as they are shown.",
    ),
    ServerCommand(
        "arena.cancel",
        jobs.CancelArguments,
        jobs.CancelledJobs,
        "Stops jobs. A stopped comparison answers with its cancelled run.",
    ),
    ServerCommand(
        "arena.clearResults",
        packs.PlaceArguments,
        None,
        "Hides runs and proofs from the editor, and deletes none.",
    ),
    ServerCommand(
        "arena.listPacks",
        packs.ListPacksArguments,
        packs.PackList,
        "Lists the workspace's packs and the open ones, with their judges.",
    ),
    ServerCommand(
        "arena.findJudge",
        packs.FindJudgeArguments,
        packs.JudgeLocation,
        "Finds a run's judge in its pack, which may have been renamed or reordered.",
    ),
    ServerCommand(
        "arena.listTemplates", Arguments, packs.TemplateList, "Lists the templates for a new pack."
    ),
    ServerCommand(
        "arena.listCommits",
        packs.PlaceArguments,
        packs.CommitList,
        "Lists commits that could become packs.",
    ),
    ServerCommand(
        "arena.listDevcontainers",
        packs.PlaceArguments,
        packs.DevcontainerList,
        "Lists the repository's devcontainers, in which packs can be made.",
    ),
    ServerCommand(
        "arena.checkNewPack",
        packs.CheckNewPackArguments,
        packs.NewPackCheck,
        "Says what `arena.newPack` would refuse before it runs anything.",
    ),
    ServerCommand(
        "arena.newPack",
        packs.NewPackArguments,
        packs.NewPack,
        "Makes a pack from one of `commit`, `goal` and `template`.",
    ),
    ServerCommand(
        "arena.mine",
        mining.MineArguments,
        mining.MinedPacks,
        "Makes new packs from the history, in `taskpacks`. A stopped job answers with those made.",
    ),
    ServerCommand(
        "arena.createDemo",
        packs.DemoArguments,
        packs.DemoPack,
        "Copies the demo pack and its repository. It overwrites nothing.",
    ),
    ServerCommand(
        "arena.listAgents",
        agents.ListAgentsArguments,
        agents.AgentList,
        "Lists the agents that can be compared, and the adapters for new variants.",
    ),
    ServerCommand(
        "arena.checkVariant",
        agents.CheckVariantArguments,
        agents.VariantCheck,
        "Says what `arena.addVariant` would refuse.",
    ),
    ServerCommand(
        "arena.addVariant",
        agents.AddVariantArguments,
        agents.AddedVariant,
        "Adds a variant to arena.toml, through the editor if the file is open.",
    ),
    ServerCommand(
        "arena.listRuns",
        runs.ListRunsArguments,
        runs.RunList,
        "Lists the stored runs, newest first.",
    ),
    ServerCommand("arena.getRun", runs.StoredRunArguments, Run, "Reads a run's record."),
    ServerCommand(
        "arena.lastResults",
        runs.LastResultsArguments,
        runs.LastResultsList,
        "Gives each pack's last run as one state for each judge, for a test explorer.",
    ),
    ServerCommand(
        "arena.trialFiles",
        patches.TrialFilesArguments,
        patches.TrialFileList,
        "Unpacks a trial's files as they were before and after the agent's work.",
    ),
    ServerCommand(
        "arena.reportPage",
        runs.ReportPageArguments,
        runs.HtmlPage,
        "Renders a run's report in the editor's colours.",
    ),
    ServerCommand(
        "arena.historyPage",
        runs.HistoryPageArguments,
        runs.HtmlPage,
        "Renders the history of a repository's runs in the editor's colours.",
    ),
    ServerCommand(
        "arena.compare",
        runs.CompareRunsArguments,
        RunDifferences,
        "Says what differs between two runs, and how their results moved. It is exploratory.",
    ),
    ServerCommand(
        "arena.comparePage",
        runs.ComparePageArguments,
        runs.HtmlPage,
        "Renders what `arena.compare` finds in the editor's colours.",
    ),
    ServerCommand(
        "arena.export",
        runs.ExportArguments,
        runs.ExportedDocument,
        "Gives a run, or for CSV several, as a document for the client to save.",
    ),
    ServerCommand(
        "arena.previewPatch",
        patches.PreviewPatchArguments,
        patches.PatchPreview,
        "Shows what a trial's patch would do to the working tree.",
    ),
    ServerCommand(
        "arena.applyPatch",
        patches.ApplyPatchArguments,
        patches.AppliedPatch,
        "Applies a trial's patch to the working tree, as it was previewed.",
    ),
    ServerCommand(
        "arena.markTrial",
        patches.MarkTrialArguments,
        patches.MarkedTrial,
        "Marks a trial's answer as right or wrong, and adds its patch to the pack's solutions.",
    ),
]
_NOTIFICATIONS = [
    ServerNotification(
        "arena/runEvent", RunEvent, "Something happened in a job. `kind` says what."
    ),
    ServerNotification(
        "arena/resultsChanged", ResultsChanged, "The results of a pack have changed, open or not."
    ),
]

COMMANDS = {command.name: command for command in _COMMANDS}
NOTIFICATIONS = {notification.name: notification for notification in _NOTIFICATIONS}
