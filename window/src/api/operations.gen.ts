// Written by scripts/generate from the operations table.

export type AccountTraining = {
  provider: string;
  account: string;
  name: string;
  runtime: boolean;
  /** Then it is sent no mail. */
  mayTrain: boolean;
  /** It is a `local` server; the `terms` of its API; what `you` said; or it is `unknown`. */
  basis: "local" | "terms" | "you" | "unknown";
};

export type AccountUsage = {
  /** Its label. */
  account: string;
  state: "open" | "spent";
  billing: "plan" | "per_token" | "unmetered";
  windows: PlanWindow[];
  closed: Closed[];
};

export type AccountView = {
  label: string;
  source: "environment" | "added";
  hasKey: boolean;
};

export type Activity = {
  /** Newest first. */
  conversations: Exchange[];
};

export type ActivityLine = {
  line: number;
  key: string;
  /** The connector's name at the time. */
  account: string;
  tool: string;
  touched: string | null;
  /** `stopped` is also a call that was denied, or that a mode held back. */
  outcome: "running" | "done" | "off" | "stopped" | "failed";
  at: string;
  chat: string;
  /** The chat's, at the time. */
  title: string;
  agent: string | null;
  turn: number;
  /** The entry to open the chat at: the message that led to the call. */
  seq: number;
  call: string;
  /** Who started the turn. */
  startedBy: string;
  kid: string | null;
  jti: string | null;
};

export type AddChannel = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An Apprise URL, such as ntfys://ntfy.sh/TOPIC. */
  url: string;
  /** The service's own name by default. */
  name?: string;
};

export type AddConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Letters, digits, _ and -. It names its tools, so it can't change later. */
  id: string;
  name?: string;
  url?: string | null;
  command?: string | null;
  args?: string[];
};

export type AddConnectors = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Any MCP client's JSON or TOML, a URL, or an install link. */
  config: string;
  /** For a config with one server. */
  id?: string | null;
  /** The IDs to add, of those that it names. */
  only?: string[] | null;
  /** Replace those that have the same ID and other settings. */
  replace?: boolean;
};

export type AddProvider = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** anthropic, openai, gemini, openrouter, ollama, lmstudio, llamacpp, or any other name. */
  name: string;
  /** The wire format. `chat` is OpenAI's Chat Completions. */
  api?: "chat" | "responses" | "anthropic" | "gemini" | null;
  baseUrl?: string | null;
  key?: string | null;
  /** A label, such as `work`. The key is then one more account of the provider. */
  account?: string | null;
  /** List its models first, and store nothing if that fails. */
  test?: boolean;
};

export type AddRuntime = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** claude, codex, gemini-cli, opencode, or any other name with a `command`. */
  name: string;
  /** The program that speaks ACP on stdio, and its arguments. */
  command?: string[] | null;
  /** For its environment. One whose name has KEY, TOKEN, SECRET or the like goes in the vault. */
  variables?: Record<string, string>;
};

export type AddedConnectors = {
  connectors: ConnectorRow[];
  skipped: SkippedConnector[];
  notes: string[];
};

export type AddedProvider = {
  name: string;
  api: "chat" | "responses" | "anthropic" | "gemini";
  baseUrl: string;
  source: "environment" | "added";
  hasKey: boolean;
  accounts: AccountView[];
  /** Why it can't be used or listed. */
  error: Problem | null;
  /** What it listed, as provider/model. */
  models: string[];
};

export type AddedRuntime = {
  name: string;
  model: string;
};

export type Addresses = {
  /** The public address. */
  address: string | null;
  /** What a proxy forwards to. */
  local: string;
};

export type AdvanceClock = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  seconds: number;
};

export type AgentDetail = {
  agent: string;
  name: string;
  description: string;
  /** Its one conversation. */
  chat: string;
  /** Null means the machine's default. */
  model: string | null;
  effort: string | null;
  /** The projects that it works on, by id. */
  projects: string[];
  section: string | null;
  /** Agents are shown in this order. */
  position: number;
  pinned: boolean;
  /** Its character and colour. Null leaves them to the window. */
  avatar: string | null;
  /** The version of its photo, for `/photo/<agent>?v=`. */
  photo: string | null;
  /** Its chat shows its steps between the messages. */
  showWork: boolean;
  archived: boolean;
  created: string;
  machine: string;
  home: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** Any of its chats is unread. */
  unread: boolean;
  /** What it waits on or does, else the first line of what it last said to you. */
  status: string;
  /** `status` is its own words. */
  said: boolean;
  mood: "idle" | "busy" | "asleep" | "sad";
  needsYou: boolean;
  /** Its chat does. */
  holdsMail: boolean;
  /** When it goes on by itself, if it waits for a time. */
  until: string | null;
  /** Its subagents and routines at work; what needs you first. */
  work: Work[];
  updated: string;
  /** Changes whenever its AGENTS.md does. */
  instructionsVersion: string;
  move: Moving | null;
  /** Its chats on machines that have been off since it moved. */
  notMoved: string[];
  /** Set on a read-only copy: the machine that took the agent. */
  runsOn: string | null;
  instructions: string;
  fallbacks: string[];
  /** Something about its set-up that the user should know. */
  note: string | null;
};

export type AgentLimits = {
  turnTokens: number | null;
  turnDollars: number | null;
  /** A day is the user's, by their time zone. */
  dayTokens: number | null;
  dayDollars: number | null;
  /** Turns that it starts by itself in any hour. */
  hourTurns: number | null;
  agent: string;
  fallbacks: string[];
  /** Null allows any model. */
  allowedModels: string[] | null;
  ownModel: string | null;
  /** What it has spent so far, with its subagents and the chats that it started. */
  today: Totals;
  turnsThisHour: number;
  zone: string;
  /** The limit that now holds back the turns it would start. */
  reached: ChatsProblem | null;
  /** Where a dollar limit can't hold. */
  warnings: string[];
  /** Fallbacks billed per token, while it has no `dayDollars`. */
  uncappedFallbacks: string[];
};

export type AgentList = {
  agents: AgentRow[];
};

export type AgentOrAll = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. All agents by default. */
  agent?: string | null;
};

export type AgentOrProject = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  agent?: string | null;
  project?: string | null;
};

export type AgentRow = {
  agent: string;
  name: string;
  description: string;
  /** Its one conversation. */
  chat: string;
  /** Null means the machine's default. */
  model: string | null;
  effort: string | null;
  /** The projects that it works on, by id. */
  projects: string[];
  section: string | null;
  /** Agents are shown in this order. */
  position: number;
  pinned: boolean;
  /** Its character and colour. Null leaves them to the window. */
  avatar: string | null;
  /** The version of its photo, for `/photo/<agent>?v=`. */
  photo: string | null;
  /** Its chat shows its steps between the messages. */
  showWork: boolean;
  archived: boolean;
  created: string;
  machine: string;
  home: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** Any of its chats is unread. */
  unread: boolean;
  /** What it waits on or does, else the first line of what it last said to you. */
  status: string;
  /** `status` is its own words. */
  said: boolean;
  mood: "idle" | "busy" | "asleep" | "sad";
  needsYou: boolean;
  /** Its chat does. */
  holdsMail: boolean;
  /** When it goes on by itself, if it waits for a time. */
  until: string | null;
  /** Its subagents and routines at work; what needs you first. */
  work: Work[];
  updated: string;
  /** Changes whenever its AGENTS.md does. */
  instructionsVersion: string;
  move: Moving | null;
  /** Its chats on machines that have been off since it moved. */
  notMoved: string[];
  /** Set on a read-only copy: the machine that took the agent. */
  runsOn: string | null;
};

export type AgentSection = {
  section: string;
  name: string;
  /** Sections are shown in this order. */
  position: number;
  created: string;
};

export type AgentsMemory = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
};

export type AnswerAppRequest = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The end of the consent page's address. */
  request: string;
  allow: boolean;
  addsProjects?: boolean;
};

export type AnswerCard = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  card: string;
  /** `once` uses or allows it this time; `skip` denies it. */
  action: "save" | "once" | "skip";
  username?: string | null;
  /** Or the one-time code. */
  password?: string | null;
  /** Let this login fill without asking from now on. */
  autoFill?: boolean;
};

export type AnswerJoin = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Its number, its link or its id. */
  request: string;
  approve: boolean;
};

export type App = {
  app: string;
  name: string;
  /** `http` if it signed in, `stdio` if it runs `lookout mcp`. */
  transport: "http" | "stdio";
  client: string;
  toolsOff: string[];
  /** It may add a folder or a clone as a project. */
  addsProjects: boolean;
  /** A revoked `stdio` app stays listed, or it would come back. */
  revoked: boolean;
  created: string;
  /** When it was last used, to ten minutes. */
  seen: string;
};

export type AppAccess = {
  /** For an app on this machine. */
  serverUrl: string;
  /** For an app elsewhere, once there is a public address. */
  publicServerUrl: string | null;
  apps: App[];
  groups: ToolGroup[];
};

export type AppAction = {
  /** The app's. */
  name: string;
  tool: string;
  /** The chat, project or agent that it acted on. */
  target: string | null;
  /** The code of the refusal, if there was one. */
  refused: string | null;
  at: string;
};

export type AppActions = {
  /** Newest first. */
  actions: AppAction[];
};

export type AppRequest = {
  /** What the app calls itself. Nothing proves it. */
  name: string;
  /** The site that serves its metadata document, if it has one. */
  publisher: string | null;
  /** The site or the scheme that is given the access. */
  returnsTo: string;
  /** That is a program on the browser's own computer. */
  local: boolean;
  /** Set if it has signed in before. */
  known: App | null;
};

export type Archive = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chats' ids. */
  chats: string[];
  /** Bring them back instead. */
  restore?: boolean;
  /** Leave each worktree and its branch where they are. */
  keepWorktree?: boolean;
};

export type ArchiveAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** Bring it back instead. */
  restore?: boolean;
};

export type Archived = {
  worktrees: WorktreeFate[];
  /** Worktrees are checked after this answer; a notice will follow. */
  checking: boolean;
  chats: string[];
  archived: boolean;
};

export type AskInstallLine = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The code carries the user's approval. Only the user can ask for that, never an app. */
  approve?: boolean;
  /** What the new machine is to be called. */
  name?: string | null;
  /** It is to run agents. Only the user can ask for that. */
  agentsHost?: boolean;
};

export type AskStatus = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Seconds to give a provider that has not yet listed its models. */
  wait?: number;
};

export type AskTraining = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only the accounts of this chat's model. */
  chat?: string | null;
};

export type AskUsage = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Also give the totals of each agent, account and so on. */
  by?: "agent" | "account" | "project" | "model" | "provider" | null;
  /** Local days, today included. */
  days?: number;
};

export type AskingMachine = {
  name: string;
  online: boolean;
  conflicts: string[];
};

export type Attachment = {
  /** Fetch its bytes with the `attachment` operation. */
  blob: string;
  name: string;
  mediaType: string;
  size: number;
};

export type Backup = {
  path: string;
  size: number;
};

export type Blob = {
  mediaType: string;
  /** In base64. */
  data: string;
};

export type BranchStatus = {
  /** Null when the checkout isn't on one. */
  branch: string | null;
  /** How many files. */
  uncommitted: number;
  /** For a worktree: against the project's current branch. */
  project: Distance | null;
  remote: string | null;
  /** Against its branch on the remote. Null if never pushed. */
  upstream: Distance | null;
  /** The fetch failed, so `upstream` is as it was last seen. */
  unreachable: boolean;
};

export type Brought = {
  id: string;
  name: string;
  /** The exact URL or command line. */
  address: string;
};

export type BrowseFolders = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A full path. Your home folder by default. */
  path?: string | null;
  /** Also the folders whose names start with a dot. */
  hidden?: boolean;
};

export type Call = {
  kind: "call";
  id: string;
  name: string;
  arguments: string;
  opaque: Record<string, unknown> | null;
};

export type CancelTask = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. It may be left out when `task` is given. */
  chat?: string;
  /** One subagent. All of the chat's by default. */
  task?: string | null;
};

export type Cancelled = {
  tasks: string[];
};

export type CardList = {
  cards: ShownCard[];
};

/** Travels from an envelope to its turn, and on to whatever that turn starts. */
export type Cause = {
  /** What began the chain, such as `user` or `app`. */
  origin: string;
  /** One id for the whole chain. */
  conversation: string;
  /** The agent whose limits the work counts against. */
  payer: string | null;
};

export type ChangeMemory = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An agent's memory, by its name or id. */
  agent?: string | null;
  /** A project's memory, by its name, id or folder. */
  project?: string | null;
  /** The memory that this chat uses. With none of the three: Everywhere, or a model's own. */
  chat?: string | null;
  /** Its id. */
  memory: string;
  text?: string | null;
  /** Share it, or make it this agent's or project's alone. */
  everywhere?: boolean | null;
};

export type Changed = {
  count: number;
  added: number;
  removed: number;
  /** The first of them. */
  files: FileStats[];
};

export type Changes = {
  /** There are more: call again with a larger `offset`. */
  more: boolean;
  chat: string;
  scope: "chat" | "turn" | "uncommitted" | "branch";
  /** The turn shown; for the whole chat, the turn that it counts from. */
  turn: number | null;
  /** How many files changed. At most 3,000 are listed at a time. */
  count: number;
  added: number;
  removed: number;
  files: FileChange[];
};

export type Channel = {
  channel: string;
  kind: "desktop" | "push" | "apprise";
  name: string;
  /** As much of its address as is safe to show. */
  shown: string;
  /** For Web Push: the signed-in device that it goes to. */
  device: string | null;
  enabled: boolean;
  /** Why its last delivery failed. */
  problem: string | null;
};

export type ChannelList = {
  channels: Channel[];
};

export type ChatDetail = {
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** The name of the machine that it runs on. */
  machine: string;
  project: string | null;
  agent: string | null;
  parent: string | null;
  lane: string | null;
  startedBy: Sender;
  model: string | null;
  /** The fallback model that its latest turn is on, if any. */
  runningOn: string | null;
  /** The number of its latest turn, from 1. */
  turn: number;
  /** The last reply of a turn that is over. Lists cut it short. */
  reply: string | null;
  /** The typed answer, when a schema was given. */
  result: Record<string, unknown> | null;
  /** `schema` when the turn ended without a typed answer. */
  resultError: string | null;
  /** Why the turn stopped, or why it waits. */
  error: ChatsProblem | null;
  /** When a waiting turn goes on by itself. */
  until: string | null;
  /** What it is doing while it runs, in a few plain words. */
  doing: string | null;
  questions: Question[];
  shells: Shell[];
  worktree: ChatWorktree | null;
  /** What to do now, when there is something. */
  next: string | null;
  /** For a chat with no turn: the workflow runs that it hosted. */
  workflowRuns: number;
  /** Its words go to no model that may train on them. */
  holdsMail: boolean;
  team: Teamwork;
  archived: boolean;
  unread: boolean;
  created: string;
  updated: string;
  folder: string;
  effort: string | null;
  variant: string | null;
  mode: "auto" | "ask" | "plan";
  onQuota: "stop" | "wait" | "fallback" | null;
  fallbacks: string[] | null;
  multitask: boolean;
  todos: Todo[];
  usage: Usage;
  /** The `seq` of the last entry that the user has seen. */
  readTo: number;
  /** Messages that the model has not read yet. */
  queued: Queued[];
  draft: string;
};

export type ChatRow = {
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** The name of the machine that it runs on. */
  machine: string;
  project: string | null;
  agent: string | null;
  parent: string | null;
  lane: string | null;
  startedBy: Sender;
  model: string | null;
  /** The fallback model that its latest turn is on, if any. */
  runningOn: string | null;
  /** The number of its latest turn, from 1. */
  turn: number;
  /** The last reply of a turn that is over. Lists cut it short. */
  reply: string | null;
  /** The typed answer, when a schema was given. */
  result: Record<string, unknown> | null;
  /** `schema` when the turn ended without a typed answer. */
  resultError: string | null;
  /** Why the turn stopped, or why it waits. */
  error: ChatsProblem | null;
  /** When a waiting turn goes on by itself. */
  until: string | null;
  /** What it is doing while it runs, in a few plain words. */
  doing: string | null;
  questions: Question[];
  shells: Shell[];
  worktree: ChatWorktree | null;
  /** What to do now, when there is something. */
  next: string | null;
  /** For a chat with no turn: the workflow runs that it hosted. */
  workflowRuns: number;
  /** Its words go to no model that may train on them. */
  holdsMail: boolean;
  team: Teamwork;
  archived: boolean;
  unread: boolean;
  created: string;
  updated: string;
};

export type ChatTraining = {
  model: string;
  hasReadMail: boolean;
  /** The agent that can let a runtime have mail here. */
  agent: string | null;
  /** Why its model gets no mail: `may_train` or `runtime_mail_off`. */
  code: string | null;
};

/** Apply `entries` first: a reply, a pause or an end replaces the text and thinking streamed before it, and a result replaces its call's output. Then apply `deltas`. */
export type ChatUpdate = {
  /** Set in the first update, and whenever it changes. */
  chat: ChatDetail | null;
  entries: (EpochEntry | MessageEntry | NoticeEntry | ReplyEntry | StartedEntry | ResultEntry | SummaryEntry | RewindEntry | PauseEntry | EndedEntry)[];
  deltas: Delta[];
  /** Set when a watch opens: the `seq` that `entries` follow. */
  after: number | null;
  /** Its machine is back, and `deltas` repeat all that has streamed. */
  resumed: boolean;
  /** The chat was deleted. Nothing follows. */
  gone: boolean;
};

export type ChatWorktree = {
  path: string;
  branch: string;
  /** The branch, or `HEAD`, that it started from. */
  base: string | null;
  state: "preparing" | "ready" | "removed";
  /** Why archiving the chat left it. */
  kept: string | null;
  pullRequest: PullRequest | null;
};

/** Why a turn stopped or waits. */
export type ChatsProblem = {
  code: string;
  message: string;
  next: string;
  /** The provider's own words. */
  words: string | null;
  model: string | null;
  resetsAt: string | null;
  /** Only this turn is held: other messages still start turns. */
  turnOnly: boolean;
};

export type Check = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** Seconds to wait while the chat is `queued` or `running`. */
  wait?: number;
  /** How many lines of transcript, counting from the end. */
  limit?: number;
  /** Only the lines before this `seq`. */
  before?: number | null;
  /** Cut each line of transcript to this many characters. `reply` stays whole. */
  longest?: number | null;
};

export type CheckFirst = {
  command: string;
  /** The prompt runs when the output `changes`, when there is any `output`, or when the command `succeeds` or `fails`. */
  when: "changes" | "output" | "succeeds" | "fails";
};

export type Checked = {
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** The name of the machine that it runs on. */
  machine: string;
  project: string | null;
  agent: string | null;
  parent: string | null;
  lane: string | null;
  startedBy: Sender;
  model: string | null;
  /** The fallback model that its latest turn is on, if any. */
  runningOn: string | null;
  /** The number of its latest turn, from 1. */
  turn: number;
  /** The last reply of a turn that is over. Lists cut it short. */
  reply: string | null;
  /** The typed answer, when a schema was given. */
  result: Record<string, unknown> | null;
  /** `schema` when the turn ended without a typed answer. */
  resultError: string | null;
  /** Why the turn stopped, or why it waits. */
  error: ChatsProblem | null;
  /** When a waiting turn goes on by itself. */
  until: string | null;
  /** What it is doing while it runs, in a few plain words. */
  doing: string | null;
  questions: Question[];
  shells: Shell[];
  worktree: ChatWorktree | null;
  /** What to do now, when there is something. */
  next: string | null;
  /** For a chat with no turn: the workflow runs that it hosted. */
  workflowRuns: number;
  /** Its words go to no model that may train on them. */
  holdsMail: boolean;
  team: Teamwork;
  archived: boolean;
  unread: boolean;
  created: string;
  updated: string;
  folder: string;
  effort: string | null;
  variant: string | null;
  mode: "auto" | "ask" | "plan";
  onQuota: "stop" | "wait" | "fallback" | null;
  fallbacks: string[] | null;
  multitask: boolean;
  todos: Todo[];
  usage: Usage;
  /** The `seq` of the last entry that the user has seen. */
  readTo: number;
  /** Messages that the model has not read yet. */
  queued: Queued[];
  draft: string;
  transcript: Line[];
  /** The transcript has earlier lines: pass the first `seq` as `before`. */
  earlier: boolean;
};

export type CheckpointList = {
  checkpoints: TurnCheckpoint[];
  /** The restores that can be undone, oldest first. */
  undos: string[];
};

export type Checkup = {
  /** False when any finding is a `problem`. */
  ok: boolean;
  /** False while it is drained. */
  takesNewChats: boolean;
  findings: Finding[];
};

export type Choices = {
  /** The default that you chose; null if Lookout picks. */
  default: string | null;
  /** The model for titles and memories; null for each chat's own. */
  helper: string | null;
};

export type Client = {
  clientId: string;
  scope: string | null;
  issuer: string | null;
  agent: string | null;
};

/** The connector signs in as its own client, with no browser. */
export type ClientAuth = {
  type: "client_credentials";
  clientId: string;
  scope: string | null;
};

/** The connector signs in as its own client, with no browser. */
export type ClientAuthInput = {
  type?: "client_credentials";
  clientId: string;
  scope?: string | null;
};

export type Closed = {
  /** Null when every model of the account is closed. */
  model: string | null;
  window: string | null;
  resetsAt: string | null;
  /** When a request may next try it, if no reset is known. */
  probeAt: string | null;
  message: string;
  /** The provider's own words. */
  words: string | null;
};

export type CommitChanges = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  message: string;
};

export type Committed = {
  commit: string;
  branch: string | null;
  files: number;
};

export type Compacted = {
  chat: string;
  /** A running chat compacts before its `next_step`; an empty one has `nothing` to summarise. */
  compacted: "now" | "next_step" | "nothing";
};

export type Configure = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** When the model's plan is spent: `stop` as `quota`, `wait` until it resets, or switch to the first of `fallbacks` that is open (and wait if none is). */
  onQuota?: "stop" | "wait" | "fallback" | null;
  /** In order. No model outside this list is used. */
  fallbacks?: string[] | null;
  /** As `provider/model`; `models` lists them. */
  model?: string | null;
  /** One of the model's effort levels. */
  effort?: string | null;
  /** The chat's id. */
  chat: string;
  /** A few words, in up to 40 characters. */
  title?: string | null;
  variant?: string | null;
  /** `auto` runs tools, `ask` waits for approval, `plan` only reads. */
  mode?: "auto" | "ask" | "plan" | null;
  /** Whether a message sent during a turn is read at its next step. */
  multitask?: boolean | null;
};

export type ConfigureAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** As `provider/model`; `models` lists them. */
  model?: string | null;
  /** One of the model's effort levels. */
  effort?: string | null;
  /** Its character and colour. */
  avatar?: string | null;
  /** At most 6 agents are pinned. */
  pinned?: boolean | null;
  showWork?: boolean | null;
  /** At most 32 characters. */
  name?: string | null;
  /** One line of at most 140 characters. */
  description?: string | null;
  /** The whole of its AGENTS.md. */
  instructions?: string | null;
  /** By name, id or folder. */
  projects?: string[] | null;
  /** By name or id; made if it is new. */
  section?: string | null;
  /** The models that it goes on with when its plan is spent. */
  fallbacks?: string[] | null;
  /** The agent's name or id. */
  agent: string;
  /** The instructions that you started from. Changes made since are kept; a clash is refused as `instructions_conflict`, with the present text in `theirs`. */
  instructionsBase?: string | null;
  /** Move it in front of this agent; null moves it to the end. */
  before?: string | null;
};

export type ConfigureApp = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The app's name or id. */
  app: string;
  /** Tools, by name. */
  turnOff?: string[];
  turnOn?: string[];
  /** Let it add a folder or a clone as a project. */
  addsProjects?: boolean | null;
  /** Let a revoked `stdio` app in again. */
  restore?: boolean;
};

export type ConfigureChannel = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Its name, its id or the start of its id; or `desktop`. */
  channel: string;
  enabled: boolean;
};

export type ConfigureConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  name?: string | null;
  url?: string | null;
  command?: string | null;
  args?: string[];
  identity?: "off" | "on" | "signed";
  auth?: ClientAuthInput | null;
};

export type ConfigureMachine = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** How many project chats run at once; the others queue. Null goes by the machine's memory. */
  most?: number | null;
  /** True refuses new chats until it is set to false. */
  drain?: boolean | null;
  /** Whether it runs agents. Only the user sets this and the next two. */
  agents?: boolean | null;
  /** True refuses new chats but those that its agents start. */
  agentsOnly?: boolean | null;
  /** How many agents it may have. Null lifts it. */
  agentsMax?: number | null;
};

export type ConfigureMemory = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** Learn from its chat. */
  learn?: boolean | null;
  /** Read Everywhere memory. */
  readEverywhere?: boolean | null;
};

export type ConfigureModel = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  model: string;
  contextTokens?: number | null;
  inputPrice?: number | null;
  outputPrice?: number | null;
  cacheReadPrice?: number | null;
  cacheWritePrice?: number | null;
};

export type ConfigureModels = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  default?: string | null;
  helper?: string | null;
};

export type ConfigureProject = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** When the model's plan is spent: `stop` as `quota`, `wait` until it resets, or switch to the first of `fallbacks` that is open (and wait if none is). */
  onQuota?: "stop" | "wait" | "fallback" | null;
  /** In order. No model outside this list is used. */
  fallbacks?: string[] | null;
  /** As `provider/model`; `models` lists them. */
  model?: string | null;
  /** One of the model's effort levels. */
  effort?: string | null;
  /** The project's name, id or folder. */
  project: string;
  name?: string | null;
  /** `auto` runs tools, `ask` waits for approval, `plan` only reads. */
  mode?: "auto" | "ask" | "plan" | null;
  /** New chats get a worktree unless they say no. */
  worktreeByDefault?: boolean | null;
  /** Saved in `.lookout/worktree.json`, and approved as saved. */
  setup?: string | null;
  /** Likewise. Null or empty removes either. */
  teardown?: string | null;
  /** The `worktree.fingerprint` that `projects` showed. */
  approveWorktree?: string | null;
  /** The `hooks.fingerprint` that `projects` showed. */
  approveHooks?: string | null;
};

export type ConfigureRoutine = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent?: string | null;
  /** Instead of an agent: a chat that you started. */
  chat?: string | null;
  /** Its id, or its name. */
  routine: string;
  name?: string | null;
  prompt?: string | null;
  /** Replace one passage of the prompt, which must occur once. */
  edit?: Passage | null;
  schedule?: Schedule | null;
  /** Null takes it off. */
  check?: CheckFirst | null;
  paused?: boolean | null;
  /** After Lookout was off: `run` once, late, or `skip`. */
  missed?: "run" | "skip" | null;
  /** `chat`: its owner's, every 15 minutes at most. `own`: a chat of its own, every 5 at most. */
  runsIn?: "chat" | "own" | null;
};

export type ConfigureSection = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The section's name or id. */
  section: string;
  name?: string | null;
  /** Move it in front of this section; null moves it to the end. */
  before?: string | null;
};

export type Configured = {
  planSpent: PlanSpent | null;
  /** No model on its list of fallbacks is open either. */
  allClosed: boolean;
  /** The chat waits for a reset, and has sent nothing. */
  parks: boolean;
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** The name of the machine that it runs on. */
  machine: string;
  project: string | null;
  agent: string | null;
  parent: string | null;
  lane: string | null;
  startedBy: Sender;
  model: string | null;
  /** The fallback model that its latest turn is on, if any. */
  runningOn: string | null;
  /** The number of its latest turn, from 1. */
  turn: number;
  /** The last reply of a turn that is over. Lists cut it short. */
  reply: string | null;
  /** The typed answer, when a schema was given. */
  result: Record<string, unknown> | null;
  /** `schema` when the turn ended without a typed answer. */
  resultError: string | null;
  /** Why the turn stopped, or why it waits. */
  error: ChatsProblem | null;
  /** When a waiting turn goes on by itself. */
  until: string | null;
  /** What it is doing while it runs, in a few plain words. */
  doing: string | null;
  questions: Question[];
  shells: Shell[];
  worktree: ChatWorktree | null;
  /** What to do now, when there is something. */
  next: string | null;
  /** For a chat with no turn: the workflow runs that it hosted. */
  workflowRuns: number;
  /** Its words go to no model that may train on them. */
  holdsMail: boolean;
  team: Teamwork;
  archived: boolean;
  unread: boolean;
  created: string;
  updated: string;
  folder: string;
  effort: string | null;
  variant: string | null;
  mode: "auto" | "ask" | "plan";
  onQuota: "stop" | "wait" | "fallback" | null;
  fallbacks: string[] | null;
  multitask: boolean;
  todos: Todo[];
  usage: Usage;
  /** The `seq` of the last entry that the user has seen. */
  readTo: number;
  /** Messages that the model has not read yet. */
  queued: Queued[];
  draft: string;
};

export type ConfiguredModel = {
  contextTokens: number | null;
  inputPrice: number | null;
  outputPrice: number | null;
  cacheReadPrice: number | null;
  cacheWritePrice: number | null;
  model: string;
};

export type ConnectorActivity = {
  lines: ActivityLine[];
  /** There are older lines: call again with `before`. */
  more: boolean;
};

export type ConnectorCredentials = {
  identity: "off" | "on" | "signed";
  /** A saved key is in charge of any sign-in. */
  keyed: boolean;
  signIn: Granted | null;
  client: Client | null;
  key: PublicKey | null;
};

export type ConnectorDetail = {
  /** Names it in any operation, with no need for a project or an agent. */
  key: string;
  id: string;
  name: string;
  origin: "agent" | "project" | "yours" | "official" | "plugin";
  /** The project or the agent whose file declares it. */
  owner: string | null;
  /** The plugin or the official connector that it comes from. */
  source: string | null;
  transport: "http" | "stdio" | "built_in";
  /** The exact URL or command line. */
  address: string;
  identity: "off" | "on" | "signed";
  /** Its own switch. */
  on: boolean;
  /** The chat's switch, when a chat was named. */
  onInChat: boolean;
  /** Nothing keeps it from being offered here. */
  runs: boolean;
  /** `ready`, `idle`, `connecting`, `cant_connect`, `needs_sign_in`, `needs_secret`, `needs_trust`, `changed`, `off`, `off_in_chat`, `not_here`, `overridden`, `not_for_chats`, `sandboxed`, `invalid`, or one of its source's own. */
  state: string;
  /** The state in words. */
  status: string;
  message: string | null;
  /** It needs a look. */
  attention: boolean;
  /** For `needs_sign_in`: what the server wants. */
  signIn: "browser" | "key" | "client" | null;
  /** The agent that the server turned down, if one. */
  refusedAgent: string | null;
  trust: "none" | "approved" | "unapproved" | "changed" | "invalid";
  fingerprint: string;
  /** Once trusted, it takes the place of one of yours. */
  overrides: boolean;
  everywhere: boolean;
  /** What Lookout ignores in its entry. */
  flags: string[];
  missingSecrets: string[];
  /** Null until it has connected. */
  toolCount: number | null;
  entry: Entry;
  file: string | null;
  editable: boolean;
  /** With `agents`, where it runs when not everywhere. */
  projects: string[];
  agents: string[];
  keys: ConnectorKey[];
  tools: ConnectorTool[];
  /** What the server calls itself. */
  server: string | null;
  protocol: string | null;
  checked: string | null;
};

export type ConnectorDraft = {
  id: string;
  name: string;
  entry: Entry;
  /** The credentials in it, which go to the vault under these names. */
  secrets: string[];
  /** Those that it names with no value. */
  missingSecrets: string[];
  notes: string[];
  /** A connector there has this ID and other settings. */
  replaces: boolean;
  error: string | null;
};

export type ConnectorKey = {
  /** A `secret` is one that the entry names as `${secret:NAME}`. */
  kind: "header" | "variable" | "secret";
  name: string;
  /** It has no value on this machine. */
  missing: boolean;
};

export type ConnectorLink = {
  link: string;
};

export type ConnectorList = {
  connectors: ConnectorRow[];
  running: number;
  attention: number;
  /** The project's or the agent's `mcp.json`, which may not exist yet. */
  file: string | null;
  /** Why that file can't be read. */
  error: string | null;
};

export type ConnectorPreview = {
  connectors: ConnectorDraft[];
  /** It is an install link, which always lands in Everywhere. */
  link: boolean;
};

export type ConnectorRow = {
  /** Names it in any operation, with no need for a project or an agent. */
  key: string;
  id: string;
  name: string;
  origin: "agent" | "project" | "yours" | "official" | "plugin";
  /** The project or the agent whose file declares it. */
  owner: string | null;
  /** The plugin or the official connector that it comes from. */
  source: string | null;
  transport: "http" | "stdio" | "built_in";
  /** The exact URL or command line. */
  address: string;
  identity: "off" | "on" | "signed";
  /** Its own switch. */
  on: boolean;
  /** The chat's switch, when a chat was named. */
  onInChat: boolean;
  /** Nothing keeps it from being offered here. */
  runs: boolean;
  /** `ready`, `idle`, `connecting`, `cant_connect`, `needs_sign_in`, `needs_secret`, `needs_trust`, `changed`, `off`, `off_in_chat`, `not_here`, `overridden`, `not_for_chats`, `sandboxed`, `invalid`, or one of its source's own. */
  state: string;
  /** The state in words. */
  status: string;
  message: string | null;
  /** It needs a look. */
  attention: boolean;
  /** For `needs_sign_in`: what the server wants. */
  signIn: "browser" | "key" | "client" | null;
  /** The agent that the server turned down, if one. */
  refusedAgent: string | null;
  trust: "none" | "approved" | "unapproved" | "changed" | "invalid";
  fingerprint: string;
  /** Once trusted, it takes the place of one of yours. */
  overrides: boolean;
  everywhere: boolean;
  /** What Lookout ignores in its entry. */
  flags: string[];
  missingSecrets: string[];
  /** Null until it has connected. */
  toolCount: number | null;
};

export type ConnectorTool = {
  name: string;
  title: string | null;
  /** Its name for a model. */
  called: string;
  description: string;
  effect: "reads" | "changes";
  on: boolean;
  /** The agents for which it is the other way. */
  exceptions: string[];
};

export type CreateProject = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A full path. With `clone`, where the clone goes. */
  folder?: string | null;
  /** The address of a git repository. */
  clone?: string | null;
  /** The Scratch project: a folder of Lookout's own, with no git. */
  scratch?: boolean;
  name?: string | null;
};

export type CreateRoutine = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent?: string | null;
  /** Instead of an agent: a chat that you started. */
  chat?: string | null;
  /** At most 60 characters. */
  name: string;
  prompt: string;
  schedule: Schedule;
  check?: CheckFirst | null;
  paused?: boolean;
  /** After Lookout was off: `run` once, late, or `skip`. */
  missed?: "run" | "skip";
  /** `chat`: its owner's, every 15 minutes at most. `own`: a chat of its own, every 5 at most. */
  runsIn?: "chat" | "own";
};

export type CreateSection = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** At most 32 characters. */
  name: string;
};

export type CreateSkill = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A project's id, name or folder. Left out: Everywhere. */
  project?: string | null;
  /** In place of `project`, an agent's name or id. */
  agent?: string | null;
  /** Up to 64 lowercase letters, digits, - and _. */
  name: string;
  /** When to use it. */
  description: string;
  /** The Markdown under its title. */
  steps?: string;
};

export type DayShare = {
  id: string | null;
  tokens: number;
  knownDollars: number;
};

export type Delegate = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** When the model's plan is spent: `stop` as `quota`, `wait` until it resets, or switch to the first of `fallbacks` that is open (and wait if none is). */
  onQuota?: "stop" | "wait" | "fallback" | null;
  /** In order. No model outside this list is used. */
  fallbacks?: string[] | null;
  /** As `provider/model`; `models` lists them. */
  model?: string | null;
  /** One of the model's effort levels. */
  effort?: string | null;
  /** Images or files that go with it. */
  attachments?: Upload[];
  /** A JSON Schema. The turn ends by submitting a match, given as `result`. */
  schema?: Record<string, unknown> | null;
  /** A project's name or id, `Scratch`, or the full path of a folder. */
  project: string;
  /** The first message: what to do. */
  prompt: string;
  /** 2 to 6 words, in up to 40 characters. Left out, Lookout titles it. */
  title?: string | null;
  /** One of the model's variants, such as a fast tier. */
  variant?: string | null;
  /** `auto` runs tools, `ask` waits for approval, `plan` only reads. */
  mode?: "auto" | "ask" | "plan" | null;
  /** Give the chat its own branch and folder. Left out, the project's default holds. */
  worktree?: boolean | null;
  /** A branch, tag or `HEAD` for the worktree to start from. */
  base?: string | null;
  /** From a routine's chat: the agent's own chat hears its end. */
  reportToAgent?: boolean;
  /** A name of yours for this chat. Later prompts that give it go there too. */
  lane?: string | null;
};

export type Delegated = {
  planSpent: PlanSpent | null;
  /** No model on its list of fallbacks is open either. */
  allClosed: boolean;
  /** The chat waits for a reset, and has sent nothing. */
  parks: boolean;
  chat: string;
  project: string | null;
  /** Null when no model is set up; the turn then fails and says so. */
  model: string | null;
  title: string;
  turn: number;
  delivered: "started" | "next_step" | "next_turn" | "waiting";
  /** On a lane: the settings that this call changed, as they now are. */
  changed: Record<string, unknown> | null;
  titleNote: string | null;
  worktree: ChatWorktree | null;
  /** Why it got a worktree unasked, or how its own is made again. */
  worktreeNote: string | null;
};

export type DeleteThread = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** Leave its worktree and its branch where they are. */
  keepWorktree?: boolean;
};

export type Delta = {
  kind: "text" | "thinking" | "output";
  /** Text and thinking add to what came before. Output replaces it. */
  text: string;
  call: string | null;
};

export type Described = {
  name: string;
  description: string;
  who: ("user" | "app" | "agent" | "chat")[];
  target: "machine" | "project" | "agent" | "chat";
  reads: boolean;
  streams: boolean;
  input: Record<string, unknown> | null;
  output: Record<string, unknown> | null;
};

export type Desktop = {
  /** Whether `reveal` works for this window. */
  available: boolean;
  /** What to call it, as in `Show in Finder`. */
  fileManager: string;
};

export type Device = {
  id: string;
  kind: "browser" | "token";
  name: string;
  created: string;
  /** When it was last used, to the hour. */
  seen: string;
  /** It is the one that asks. */
  current: boolean;
};

export type DeviceList = {
  devices: Device[];
};

export type Distance = {
  branch: string;
  ahead: number;
  behind: number;
};

export type Done = {
  ok: boolean;
};

export type Draft = {
  text: string;
};

export type EndedEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "ended";
  state: "done" | "stopped" | "failed" | "quota" | "held";
  started: string;
  problem: ChatsProblem | null;
  /** Who stopped it. */
  by: Sender | null;
};

/** How a server is reached. A text in it may name a `${secret:NAME}`. */
export type Entry = {
  url: string | null;
  headers: Record<string, string>;
  command: string | null;
  args: string[];
  env: Record<string, string>;
  /** Where the command runs, from the chat's folder. */
  cwd: string | null;
  identity: "off" | "on" | "signed";
  auth: ClientAuth | null;
};

/** From here on each request extends the last, under this prompt and these tools. */
export type EpochEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "epoch";
  model: string;
  account: string | null;
  runtime: string;
  prompt: string;
  /** A digest of each section of the prompt, by name. */
  sections: Record<string, string>;
  tools: ToolSpec[];
};

export type Exchange = {
  conversation: string;
  state: "live" | "held" | "stopped" | "done";
  /** Why it is held or stopped. */
  why: string | null;
  parties: Sender[];
  messages: number;
  /** The start of its first message. */
  opening: string;
  updated: string;
};

export type Export = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  format?: "markdown" | "json";
};

export type ExportAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** A full path: a new file, or the folder to put it in. */
  path: string;
};

export type Exported = {
  text: string;
};

export type FileChange = {
  path: string;
  oldPath: string | null;
  status: "added" | "modified" | "deleted" | "renamed";
  added: number;
  removed: number;
  /** Or too large to compare as text. */
  binary: boolean;
  /** Such as `100644 to 100755`, when that changed. */
  mode: string | null;
  /** Null when left out: ask for this `path` alone. */
  hunks: Hunk[] | null;
};

export type FileContent = {
  path: string;
  kind: "text" | "image" | "binary";
  size: number;
  modified: string;
  text: string | null;
  /** Only the first megabyte is given. */
  cut: boolean;
  mediaType: string | null;
  /** An image, in base64. */
  data: string | null;
};

export type FileEntry = {
  name: string;
  /** From the top of the folder. */
  path: string;
  /** `link-outside` links to a folder elsewhere; `broken` leads nowhere. */
  kind: "file" | "folder" | "link-outside" | "broken";
  /** In bytes, for a file. */
  size: number | null;
  modified: string | null;
};

export type FilePiece = {
  /** A name for the file. */
  name: string;
  /** In base64. */
  data: string;
};

export type FileStats = {
  path: string;
  oldPath: string | null;
  status: "added" | "modified" | "deleted" | "renamed";
  added: number;
  removed: number;
  /** Or too large to compare as text. */
  binary: boolean;
  /** Such as `100644 to 100755`, when that changed. */
  mode: string | null;
};

export type FindFiles = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  query?: string;
  limit?: number;
};

export type FindProjectFiles = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  project: string;
  query?: string;
  limit?: number;
};

export type FindRepository = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A project's name, which counts when a remote is missing. */
  name: string;
  /** The address that it is cloned from. */
  remote?: string | null;
};

export type Finding = {
  name: string;
  state: "ok" | "warning" | "problem";
  message: string;
  next: string | null;
};

export type FinishSignIn = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The whole address that the browser ended on, even if it didn't load. */
  address: string;
};

export type Fleet = {
  /** Most recently active first. */
  chats: ChatRow[];
  /** There are more: call again with a larger `offset`. */
  more: boolean;
};

export type Folder = {
  name: string;
  path: string;
  /** It is the top of a git checkout. */
  repository: boolean;
};

export type FolderList = {
  name: string;
  path: string;
  /** It is the top of a git checkout. */
  repository: boolean;
  parent: string | null;
  /** Your home folder. */
  home: string;
  folders: Folder[];
  /** How many were left out. */
  more: number;
};

export type Forecast = {
  /** The window that runs out first; else the one that burns fastest. */
  window: string;
  /** Its burn on all accounts, in points of one account's window. */
  ratePerHour: number;
  /** When the last account runs out; null if resets come first. */
  emptyAt: string | null;
  /** When a reset then opens an account again. */
  reopensAt: string | null;
  /** The readings that it was measured over. */
  span: Span;
};

export type FromClient = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** What the MCP client calls itself. */
  client: string;
};

export type FromFolder = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The full path, on the host, of the folder that holds plugin.json. */
  folder: string;
};

export type GetAttachment = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  blob: string;
};

export type GiveAnswer = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** For an approval: `allow`, `deny`, or a reason with `approve`. */
  answer?: string;
  approve?: boolean | null;
  /** Which one, when several wait. The oldest by default. */
  question?: string | null;
};

export type Gmail = {
  /** Of your OAuth client; null until it is set up. */
  clientId: string | null;
  accounts: GmailAccount[];
  can: string[];
  cant: string[];
  /** How to make an OAuth client. */
  steps: SetupStep[];
};

export type GmailAccount = {
  /** Its connector's ID. Its tools are `mcp__<id>__search` and so on. */
  id: string;
  /** Its connector's key. */
  key: string;
  email: string;
  state: "connected" | "needs_sign_in";
  /** Why it needs sign-in. */
  why: string | null;
};

export type GoingDown = {
  /** How many turns were still in the middle of a step. They resume too. */
  cutOff: number;
};

export type Granted = {
  issuer: string;
  scopes: string[];
};

export type Handed = {
  agent: string;
  chats: string[];
};

export type Handoff = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  to: string;
  chats?: string[];
  /** Also every chat whose lane starts with this. */
  lanePrefix?: string | null;
};

export type HeldWith = {
  conversation: string;
  other: Sender;
  why: string;
};

export type Hit = {
  chat: string;
  title: string;
  project: string | null;
  agent: string | null;
  archived: boolean;
  updated: string;
  /** The entry that matched; null when the title did. */
  seq: number | null;
  snippet: string;
  /** Its name, when several machines were searched. */
  machine: string | null;
};

export type Hits = {
  hits: Hit[];
  /** The machines that are offline. */
  unsearched: string[];
};

export type Holder = {
  agent: string;
  name: string;
  /** It was handed to the agent, rather than started by it. */
  handed: boolean;
};

export type Hook = {
  command: string;
  /** Tools' names, in which * stands for anything. Every tool if empty. */
  tools: string[];
  /** Seconds. */
  timeout: number;
};

/** A project's `.lookout/hooks.json`. */
export type HookSettings = {
  file: string;
  trust: "none" | "approved" | "unapproved" | "changed" | "invalid";
  fingerprint: string | null;
  error: string | null;
  before: Hook[];
  after: Hook[];
};

export type Hunk = {
  header: string;
  oldStart: number;
  newStart: number;
  /** Each starts with a space, `+`, `-` or `\`. */
  lines: string[];
};

export type ImportAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The file's full path. */
  path?: string | null;
  /** Or what `PUT /agent-file` answered. */
  upload?: string | null;
  /** For a file that this account's key doesn't open. */
  recoveryKey?: string | null;
  /** If the agent is on this machine, keep that as a read-only copy. */
  replace?: boolean;
};

export type Imported = {
  agent: string;
  name: string;
  description: string;
  /** Its one conversation. */
  chat: string;
  /** Null means the machine's default. */
  model: string | null;
  effort: string | null;
  /** The projects that it works on, by id. */
  projects: string[];
  section: string | null;
  /** Agents are shown in this order. */
  position: number;
  pinned: boolean;
  /** Its character and colour. Null leaves them to the window. */
  avatar: string | null;
  /** The version of its photo, for `/photo/<agent>?v=`. */
  photo: string | null;
  /** Its chat shows its steps between the messages. */
  showWork: boolean;
  archived: boolean;
  created: string;
  machine: string;
  home: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** Any of its chats is unread. */
  unread: boolean;
  /** What it waits on or does, else the first line of what it last said to you. */
  status: string;
  /** `status` is its own words. */
  said: boolean;
  mood: "idle" | "busy" | "asleep" | "sad";
  needsYou: boolean;
  /** Its chat does. */
  holdsMail: boolean;
  /** When it goes on by itself, if it waits for a time. */
  until: string | null;
  /** Its subagents and routines at work; what needs you first. */
  work: Work[];
  updated: string;
  /** Changes whenever its AGENTS.md does. */
  instructionsVersion: string;
  move: Moving | null;
  /** Its chats on machines that have been off since it moved. */
  notMoved: string[];
  /** Set on a read-only copy: the machine that took the agent. */
  runsOn: string | null;
  exported: string;
  /** The secrets that it had, and that have no value here. */
  missing: string[];
};

export type InFolder = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** Relative to the chat's folder. */
  path?: string;
};

export type Input = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
};

export type InstallLine = {
  line: string;
  code: string;
  /** If false, the machine waits until the user approves it. */
  approved: boolean;
  expires: string;
};

export type Installed = {
  name: string;
  version: string;
  displayName: string;
  description: string;
  on: boolean;
  /** `missing`: it is on your list, and this machine has no copy. */
  state: "built_in" | "installed" | "missing" | "broken";
  error: string | null;
  author: string;
  license: string;
  homepage: string;
  skills: string[];
  connectors: Brought[];
  /** The version that this machine had. */
  replaces: string | null;
};

export type JoinPlane = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** For a NATS of your own: the text of a .creds file, an nkey seed, user:password, or a token. */
  credentials?: string | null;
  /** For a NATS of your own: the certificate, as PEM, of the authority that signed its own. */
  authority?: string | null;
  /** The code, or the whole line that it came in. */
  code: string;
  /** This machine's name. One that is taken gets a number. */
  name?: string | null;
  /** Run agents here. A machine that has some always does. */
  agentsHost?: boolean;
  /** Reach the plane here, in place of the code's addresses. */
  via?: string | null;
};

export type JoinRequest = {
  request: string;
  name: string;
  version: string;
  /** The machine that asks shows the same one. */
  number: string;
  /** Who made the code. */
  invitedBy: string;
  expires: string;
};

export type LeavePlane = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Even if the plane can't be told, or this machine runs it for others. */
  force?: boolean;
};

export type Line = {
  turn: number;
  seq: number;
  role: "user" | "assistant" | "call" | "tool" | "notice";
  text: string;
};

export type LinkGmail = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** To sign in again: the address or ID of a linked account. */
  account?: string | null;
  /** The address that the window is on. */
  origin?: string | null;
};

export type ListActivity = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The last 7 days by default. Held conversations are always listed. */
  since?: string | null;
  limit?: number;
};

export type ListAgents = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The archived agents instead of the others. */
  archived?: boolean;
};

export type ListAppActions = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only the app of this name, even if it was revoked. */
  name?: string | null;
  limit?: number;
};

export type ListCards = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only this chat's. */
  chat?: string | null;
};

export type ListChats = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only this project's chats. */
  project?: string | null;
  /** The archived chats instead of the others. */
  archived?: boolean;
  limit?: number;
  offset?: number;
};

export type ListConnectors = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** As they stand in this chat. */
  chat?: string | null;
};

export type ListMemories = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An agent's memory, by its name or id. */
  agent?: string | null;
  /** A project's memory, by its name, id or folder. */
  project?: string | null;
  /** The memory that this chat uses. With none of the three: Everywhere, or a model's own. */
  chat?: string | null;
  /** Only those that match these words, best first. */
  query?: string;
  limit?: number;
};

export type ListMessages = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  conversation?: string | null;
  /** Or the messages to and from this chat. */
  chat?: string | null;
  /** With `chat`: only those with this agent or chat, by id. */
  other?: string | null;
  limit?: number;
};

export type ListModels = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** At most this many. */
  limit?: number | null;
  /** How many to skip. */
  offset?: number;
  /** Only the models whose `provider/model` has these letters. */
  query?: string;
};

export type ListNotifications = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  limit?: number;
};

export type ListOperations = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only this one, with its schemas. */
  name?: string | null;
};

export type ListProjects = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** At most this many. */
  limit?: number | null;
  /** How many to skip. */
  offset?: number;
  /** Only this one: its name, id or folder. */
  project?: string | null;
};

export type ListSkills = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A project's id, name or folder. Left out: Everywhere. */
  project?: string | null;
  /** In place of `project`, an agent's name or id. */
  agent?: string | null;
  /** In place of both: what that chat has. */
  chat?: string | null;
};

export type ListTasks = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only this chat's subagents. */
  chat?: string | null;
  /** Only this agent's, from any of its chats. */
  agent?: string | null;
  /** Only those whose title has these letters. */
  query?: string;
  limit?: number;
  offset?: number;
};

export type ListWorkflows = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** By name, id or folder. */
  project: string;
};

export type ListWorktrees = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** At most this many. */
  limit?: number | null;
  /** How many to skip. */
  offset?: number;
  /** Its name, id or folder. Every project's by default. */
  project?: string | null;
  /** Also those whose folder is gone. */
  removed?: boolean;
};

export type ListedModel = {
  model: string;
  provider: string;
  contextTokens: number;
  efforts: string[];
  variants: string[];
  runtime: string;
  /** Who gave contextTokens. */
  contextSource: "override" | "server" | "catalogue" | "environment" | "default";
  /** Null when unknown. */
  prices: Prices | null;
  /** `spent` when no account can run it now. */
  planState: "open" | "spent";
  /** Percent, on its best account. Null with no plan to measure. */
  planLeft: number | null;
  /** When a spent plan opens again, if that is known. */
  resetsAt: string | null;
  /** `plan` on an account that reports a plan's windows; `unmetered` with no key. */
  billing: "plan" | "per_token" | "unmetered";
};

export type Listing = {
  path: string;
  entries: FileEntry[];
  /** How many entries were left out. */
  more: number;
};

export type LocalServer = {
  /** With `baseUrl`, what to give `add_provider`. */
  name: string;
  title: string;
  baseUrl: string;
  models: string[];
  /** It is a provider already. */
  added: boolean;
};

export type LocalServers = {
  servers: LocalServer[];
};

export type LocalUsage = {
  zone: string;
  firstDay: string;
  lastDay: string;
  total: Totals;
  /** Largest first. */
  groups: UsageGroup[];
  /** Oldest first. A day with no request is left out. */
  days: UsageDay[];
};

export type LockAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  locked?: boolean;
};

export type Login = {
  login: string;
  agent: string;
  origin: string;
  username: string;
  autoFill: boolean;
  edition: number;
};

export type LoginList = {
  logins: Login[];
};

export type MachineCapacity = {
  machine: string;
  running: number;
  /** How many project chats run at once. */
  most: number;
  /** The default, from the machine's memory. */
  bySize: number;
  projects: ProjectCapacity[];
};

export type MachineList = {
  /** The one that you are connected to comes first. */
  machines: MachineRow[];
  /** The id of the one that your calls run on. */
  inUse: string;
};

export type MachineLoad = {
  /** Project chats that run now. */
  running: number;
  /** Chats that wait for a place. */
  queued: number;
  cores: number;
  /** Over the last minute. Above `cores`, work waits for a core. */
  loadAverage: number;
  /** Bytes. */
  freeMemory: number;
  /** Bytes. */
  freeDisk: number;
};

/** The rest of an offline machine's row is what it last said. */
export type MachineRow = {
  system: string;
  version: string;
  /** How many project chats may run at once. */
  most: number;
  /** What `most` is when it goes by the machine's memory. */
  mostBySize: number;
  takesNewChats: boolean;
  drainedBy: string | null;
  /** It runs agents. */
  agents: boolean;
  /** It takes no new chat but those that its own agents start. */
  agentsOnly: boolean;
  /** How many agents it may have. */
  agentsMax: number | null;
  /** How many it has, archived ones aside. */
  agentCount: number;
  load: MachineLoad;
  machine: string;
  name: string;
  /** It is the one that you are connected to. */
  here: boolean;
  online: boolean;
};

export type MailFor = {
  machine: string;
  name: string;
  online: boolean;
  /** Messages, news, notifications and webhook events. */
  items: number;
  bytes: number;
  /** New messages and webhook events for it are refused until it takes these. */
  full: boolean;
};

export type Mailed = {
  message: string;
  conversation: string;
  kind: "message" | "ask" | "reply";
  /** An ask is `waiting` for its reply, then `answered` or `failed`. */
  state: "sent" | "waiting" | "answered" | "failed" | "dropped";
  sender: Sender;
  recipient: Sender;
  /** The machine that sent it, when there are several. */
  machine: string | null;
  fromChat: string;
  fromTurn: number;
  toChat: string;
  /** The turn that read it; null while it waits in the inbox. */
  toTurn: number | null;
  /** That turn has not ended. */
  inHand: boolean;
  text: string;
  cause: Cause;
  at: string;
};

export type MakeBackup = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The full path of a new file, or of a folder. `backups/` by default. */
  to?: string | null;
};

export type MarkRead = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chats' ids. */
  chats: string[];
  /** Mark them unread instead. */
  unread?: boolean;
};

export type Match = {
  /** The project on that machine. Null when it has none. */
  project: Project | null;
  /** Where it can be cloned from. */
  remote: string | null;
  cloned: boolean;
  /** What to do when it is missing. */
  next: string | null;
};

export type MatchProject = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The project's name, id or folder, on the machine that has it. */
  project: string;
  /** The machine to find it on, by name or id. */
  to: string;
  /** Clone it there if it is missing. */
  clone?: boolean;
};

export type Memory = {
  /** Its id, which changes when it is shared or unshared. */
  memory: string;
  text: string;
  applies: "agent" | "project" | "everywhere";
  /** Who saved it: `you`, an agent, a chat or an app. Null if by hand. */
  by: string | null;
  editedBy: string | null;
  /** Lookout learnt it from the agent's chat. */
  learnt: boolean;
  labels: string[];
  at: string;
  file: string;
};

export type MemoryFile = {
  name: string;
  content: string;
  labels: string[];
  problem: string | null;
};

export type MemoryFolder = {
  applies: "agent" | "project" | "everywhere";
  folder: string;
  files: MemoryFile[];
};

export type MemoryFolders = {
  folders: MemoryFolder[];
};

export type MemoryList = {
  /** The name of the agent or project; null for Everywhere alone. */
  owner: string | null;
  memories: Memory[];
  /** How many match, before `limit`. */
  total: number;
  /** Files that are left out, and why. */
  unread: UnreadMemory[];
};

export type MemorySwitches = {
  /** Lookout saves what it learns from the agent's chat. */
  learn: boolean;
  /** The agent is shown the Everywhere memory. */
  readEverywhere: boolean;
};

export type Merged = {
  result: "fast_forward" | "merge_commit" | "up_to_date";
  /** The project's current branch. */
  into: string;
  /** Its tip now. */
  commit: string;
  message: string;
};

export type MessageEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "message";
  envelope: string;
  sender: Sender;
  text: string;
  attachments: Attachment[];
  /** Between agents, its `kind`: message, ask or reply. */
  note: Record<string, unknown>;
  /** What Lookout told the model with it: the time, the sender, the files. */
  preface: string;
};

export type MessageList = {
  /** The latest, oldest first. */
  messages: Mailed[];
};

export type ModelList = {
  /** There are more: call again with a larger `offset`. */
  more: boolean;
  /** What a new chat runs on; null if nothing can. */
  default: string | null;
  /** The model for titles and memories; null for each chat's own. */
  helper: string | null;
  /** Whether you chose the default. If not, it is Lookout's pick. */
  defaultChosen: boolean;
  models: ListedModel[];
  providers: ProviderView[];
};

export type MoveAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** The machine, by name or id. */
  to: string;
};

export type MovePlan = {
  agent: string;
  name: string;
  /** The machine that it is on. */
  source: string;
  to: string;
  size: Size;
  /** They stay behind. */
  projects: ProjectBehind[];
  warnings: string[];
};

export type MoveState = {
  agent: string;
  source: string;
  to: string;
  /** `landed`, `cancelled` and `failed` are its ends. */
  phase: "finishing" | "sending" | "offered" | "cancelling" | "landing" | "retiring" | "landed" | "cancelled" | "failed";
  percent: number;
  problem: ChatsProblem | null;
};

export type MovesExported = {
  path: string;
  bytes: number;
};

export type Moving = {
  /** The machine's name. */
  to: string;
  /** It can be cancelled while it is `finishing` its turn, `sending` or `offered`. */
  phase: "finishing" | "sending" | "offered" | "cancelling" | "landing" | "retiring";
  percent: number;
};

export type NewChatDraft = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The project that the chat would start in. */
  project?: string | null;
};

export type NewLink = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** By default the public address if there is one, else the local one. */
  address?: "local" | "public" | null;
  /** The page to open. */
  path?: string;
};

export type NewToken = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** What it is for. */
  name?: string;
};

export type NotSynced = {
  page: "rules" | "memory" | "connectors" | "skills" | "plugins";
  title: string;
  why: string;
};

/** A row in the chat. The model reads `text`, if there is any. */
export type NoticeEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "notice";
  topic: string;
  title: string;
  text: string;
  data: Record<string, unknown>;
};

export type Notification = {
  notification: string;
  chat: string | null;
  /** The page of Settings that it leads to, if it has no chat. */
  page: string | null;
  title: string;
  body: string;
  /** `seen`: the chat was read first. `replaced`: a later one of its conversation went instead. `withdrawn`: what it asked no longer waits. */
  state: "waiting" | "sent" | "seen" | "replaced" | "withdrawn";
  at: string;
};

export type NotificationList = {
  notifications: Notification[];
};

export type Now = {
  now: string;
};

export type OfferedTool = {
  tool: string;
  line: string;
};

export type OneAgent = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
};

export type OneApp = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The app's name or id. */
  app: string;
};

export type OneAppRequest = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The end of the consent page's address. */
  request: string;
};

export type OneChannel = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Its name, its id or the start of its id; or `desktop`. */
  channel: string;
};

export type OneChat = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
};

export type OneConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
};

export type OneConnectorKey = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  kind?: "header" | "variable" | "secret";
  /** Of the header, variable or secret. */
  name?: string;
};

export type OneConversation = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  conversation: string;
};

export type OneDevice = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Its id, or the start of it. */
  device: string;
};

export type OneLogin = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  login: string;
};

export type OneMemory = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An agent's memory, by its name or id. */
  agent?: string | null;
  /** A project's memory, by its name, id or folder. */
  project?: string | null;
  /** The memory that this chat uses. With none of the three: Everywhere, or a model's own. */
  chat?: string | null;
  /** Its id. */
  memory: string;
};

export type OnePlugin = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  name: string;
};

export type OneProject = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The project's name, id or folder. */
  project: string;
};

export type OneRoutine = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent?: string | null;
  /** Instead of an agent: a chat that you started. */
  chat?: string | null;
  /** Its id, or its name. */
  routine: string;
};

export type OneRun = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  run: string;
};

export type OneRuntime = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  name: string;
};

export type OneSecret = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** The environment variable's name. */
  name: string;
};

export type OneSection = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The section's name or id. */
  section: string;
};

export type OneSignIn = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  signIn: string;
};

export type OneSkill = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A project's id, name or folder. Left out: Everywhere. */
  project?: string | null;
  /** In place of `project`, an agent's name or id. */
  agent?: string | null;
  name: string;
  /** Picks among those with one name. The one that wins by default. */
  path?: string | null;
};

export type OpenAddLink = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The link that the server printed. Not needed when only one asks. */
  link?: string | null;
};

export type OpenPullRequest = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** The chat's title by default. */
  title?: string | null;
  /** A list of its commits by default. */
  body?: string | null;
  draft?: boolean;
  /** By default the branch that it started from, else the remote's default. */
  base?: string | null;
};

export type OperationList = {
  operations: Described[];
};

export type Page = {
  entries: (EpochEntry | MessageEntry | NoticeEntry | ReplyEntry | StartedEntry | ResultEntry | SummaryEntry | RewindEntry | PauseEntry | EndedEntry)[];
};

export type Passage = {
  old: string;
  new: string;
};

export type PasteConnectors = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Any MCP client's JSON or TOML, a URL, or an install link. */
  config: string;
  /** For a config with one server. */
  id?: string | null;
};

export type Paths = {
  paths: string[];
};

/** The turn was set aside, and goes on by itself. */
export type PauseEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "pause";
  problem: ChatsProblem;
  until: string | null;
};

export type PlaceConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  everywhere: boolean;
  /** Left out, the chosen ones stay. */
  projects?: string[] | null;
  agents?: string[] | null;
};

export type PlanSpent = {
  model: string;
  /** The window that ran out, such as `5h`; null if none was named. */
  window: string | null;
  /** Null when the provider didn't say. */
  resetsAt: string | null;
};

export type PlanUsage = {
  now: string;
  providers: ProviderUsage[];
};

export type PlanWindow = {
  /** A plan's window by its length, such as `5h`; a rate limit by what it counts. */
  window: string;
  /** Set on a limit of one model. */
  model: string | null;
  usedPercent: number;
  resetsAt: string | null;
  /** Null while readings span under twenty minutes. */
  ratePerHour: number | null;
  /** Null if its reset comes first. */
  emptyAt: string | null;
};

export type PlaneMember = {
  machine: string;
  name: string;
  here: boolean;
  online: boolean;
  version: string;
  runsThePlane: boolean;
  /** Set when its version is too far from this machine's. */
  problem: Trouble | null;
};

export type PlaneServer = {
  state: "running" | "stopped" | "failing";
  pid: number | null;
  listen: string;
  websocket: string | null;
  version: string | null;
  syncsEveryWrite: boolean;
};

export type PlaneStatus = {
  /** `waiting`: for approval to join. `removed`: it was taken out of the account, and stands alone. */
  state: "alone" | "waiting" | "connected" | "disconnected" | "removed";
  /** This machine's. */
  name: string;
  /** Where machines reach the plane. */
  addresses: string[];
  /** The address that this machine uses in their place. */
  via: string | null;
  ownNats: boolean;
  replicas: number;
  /** Set on the machine that runs the plane. */
  server: PlaneServer | null;
  members: PlaneMember[];
  /** Machines that wait for your approval. */
  requests: JoinRequest[];
  waiting: Waiting | null;
  problem: Trouble | null;
};

export type Plugin = {
  name: string;
  version: string;
  displayName: string;
  description: string;
  on: boolean;
  /** `missing`: it is on your list, and this machine has no copy. */
  state: "built_in" | "installed" | "missing" | "broken";
  error: string | null;
  author: string;
  license: string;
  homepage: string;
  skills: string[];
  connectors: Brought[];
};

export type PluginList = {
  plugins: Plugin[];
};

export type PreviewSchedule = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  schedule: Schedule;
  /** Now by default. */
  after?: string | null;
  count?: number;
  /** Also refuse it if it fires too often for that chat. */
  runsIn?: "chat" | "own" | null;
};

/** Dollars for a million tokens. */
export type Prices = {
  input: number;
  output: number;
  /** The input price when null. */
  cacheRead: number | null;
  /** The input price when null. */
  cacheWrite: number | null;
};

export type Problem = {
  code: string;
  message: string;
  next: string;
};

export type Profile = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** As `provider/model`; `models` lists them. */
  model?: string | null;
  /** One of the model's effort levels. */
  effort?: string | null;
  /** Its character and colour. */
  avatar?: string | null;
  /** At most 6 agents are pinned. */
  pinned?: boolean | null;
  showWork?: boolean | null;
  /** At most 32 characters. */
  name?: string | null;
  /** One line of at most 140 characters. */
  description?: string | null;
  /** The whole of its AGENTS.md. */
  instructions?: string | null;
  /** By name, id or folder. */
  projects?: string[] | null;
  /** By name or id; made if it is new. */
  section?: string | null;
  /** The models that it goes on with when its plan is spent. */
  fallbacks?: string[] | null;
};

export type Project = {
  project: string;
  name: string;
  folder: string;
  /** Its git folder; null when it is not a repository. */
  repository: string | null;
  scratch: boolean;
  /** With `effort` and `mode`, what its new chats start with. */
  model: string | null;
  effort: string | null;
  mode: "auto" | "ask" | "plan" | null;
  /** With `fallbacks`, for its chats that set none. */
  onQuota: "stop" | "wait" | "fallback" | null;
  fallbacks: string[] | null;
  /** Its new chats get a worktree unless they say no. */
  worktreeByDefault: boolean;
  created: string;
};

export type ProjectBehind = {
  project: string;
  name: string;
  /** Where `match_project` can clone it from. */
  remote: string | null;
  /** The id of the same repository's project on the other machine. */
  there: string | null;
};

export type ProjectCapacity = {
  project: string;
  name: string;
  running: number;
  most: number | null;
  changedBy: Sender | null;
};

export type ProjectDetail = {
  project: string;
  name: string;
  folder: string;
  /** Its git folder; null when it is not a repository. */
  repository: string | null;
  scratch: boolean;
  /** With `effort` and `mode`, what its new chats start with. */
  model: string | null;
  effort: string | null;
  mode: "auto" | "ask" | "plan" | null;
  /** With `fallbacks`, for its chats that set none. */
  onQuota: "stop" | "wait" | "fallback" | null;
  fallbacks: string[] | null;
  /** Its new chats get a worktree unless they say no. */
  worktreeByDefault: boolean;
  created: string;
  /** The name of its machine, in a list that spans several. */
  machine: string | null;
  /** That machine is offline, and this is what it last said. */
  offline: boolean;
  worktree: WorktreeSettings;
  hooks: HookSettings;
};

export type ProjectList = {
  /** There are more: call again with a larger `offset`. */
  more: boolean;
  projects: ProjectDetail[];
};

export type ProjectRow = {
  project: string;
  name: string;
  folder: string;
  /** Its git folder; null when it is not a repository. */
  repository: string | null;
  scratch: boolean;
  /** With `effort` and `mode`, what its new chats start with. */
  model: string | null;
  effort: string | null;
  mode: "auto" | "ask" | "plan" | null;
  /** With `fallbacks`, for its chats that set none. */
  onQuota: "stop" | "wait" | "fallback" | null;
  fallbacks: string[] | null;
  /** Its new chats get a worktree unless they say no. */
  worktreeByDefault: boolean;
  created: string;
  /** The name of its machine, in a list that spans several. */
  machine: string | null;
  /** That machine is offline, and this is what it last said. */
  offline: boolean;
  /** How many chats it has, archived ones aside. `fleet` pages through them. */
  chats: number;
};

export type Proposed = {
  /** Null when there is none, or `gh` could not open it. */
  pullRequest: PullRequest | null;
  /** Then: the page where you open it yourself. */
  compareUrl: string | null;
  /** And why `gh` didn't. */
  note: string | null;
};

export type ProviderList = {
  providers: ProviderView[];
};

export type ProviderUsage = {
  provider: string;
  accounts: AccountUsage[];
  /** Null while readings span under twenty minutes. */
  forecast: Forecast | null;
};

export type ProviderView = {
  name: string;
  api: "chat" | "responses" | "anthropic" | "gemini";
  baseUrl: string;
  source: "environment" | "added";
  hasKey: boolean;
  accounts: AccountView[];
  /** Why it can't be used or listed. */
  error: Problem | null;
};

export type PublicKey = {
  /** Its RFC 7638 thumbprint. */
  kid: string;
  jwk: string;
  pem: string;
  created: string;
};

export type PullRequest = {
  url: string;
  number: number;
  state: "open" | "draft" | "merged" | "closed";
  /** Null when it has none. */
  checks: "passing" | "failing" | "pending" | null;
  /** The names of the checks that failed. */
  failing: string[];
};

export type PushKey = {
  /** The `applicationServerKey` to subscribe with, in base64url. */
  key: string;
};

export type Pushed = {
  remote: string;
  branch: string;
  commit: string;
  message: string;
};

export type Question = {
  question: string;
  /** The chat that asks, which may be a subagent. */
  chat: string;
  call: string;
  kind: "question" | "approval";
  text: string;
  options: string[];
  /** For an approval: the tool, with its `arguments`. */
  tool: string | null;
  arguments: Record<string, unknown> | null;
};

export type Queued = {
  id: string;
  sender: Sender;
  text: string;
  attachments: Attachment[];
  /** It was waiting when the chat was stopped, and goes with the next message. */
  kept: boolean;
};

export type ReachPlane = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Null goes back to the addresses that the plane gives. */
  via: string | null;
};

export type ReadBranch = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The branch of this chat's checkout. */
  chat?: string | null;
  /** Or that of this project's own checkout. */
  project?: string | null;
  /** Ask the remote first. */
  fetch?: boolean;
};

export type ReadChanges = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** At most this many. */
  limit?: number | null;
  /** How many to skip. */
  offset?: number;
  /** The chat's id. */
  chat: string;
  /** The whole `chat` (the default), one `turn`, what is `uncommitted`, or the commits of a worktree's `branch` that the project lacks. */
  scope?: "chat" | "turn" | "uncommitted" | "branch" | null;
  /** From 1. With scope `turn`, the latest by default. */
  turn?: number | null;
  /** Only this file. */
  path?: string | null;
  /** False gives the files and their counts alone. */
  hunks?: boolean;
  /** About how many changed lines to give. */
  lines?: number;
};

export type ReadConnectorActivity = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key or ID; or the start of a key, such as `official/gmail/`. All by default. */
  connector?: string | null;
  /** Only lines older than this one. */
  before?: number | null;
  limit?: number;
};

export type ReadLog = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** Only the entries before this `seq`. */
  before?: number | null;
  limit?: number;
};

export type ReadTask = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. It may be left out when `task` is given. */
  chat?: string;
  /** A subagent's id, from `tasks`. */
  task: string;
  /** How many entries, counting from the end. */
  limit?: number;
};

export type RecheckPlans = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only this one. */
  provider?: string | null;
};

export type RecoveryKey = {
  recoveryKey: string;
};

export type RelayCall = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** What the MCP client calls itself. */
  client: string;
  tool: string;
  arguments: Record<string, unknown>;
};

export type Relayed = {
  progress: string | null;
  /** In the last event. */
  answer: Record<string, unknown> | null;
};

export type Released = {
  worktrees: WorktreeFate[];
  /** Worktrees are checked after this answer; a notice will follow. */
  checking: boolean;
};

export type RemoveMachine = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The machine to remove, by name or id. */
  name: string;
};

export type RemoveProvider = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  name: string;
  /** Only the account with this label. */
  account?: string | null;
};

export type RemovedMachine = {
  name: string;
  /** The plane itself has dropped it. Your machines refuse it either way. */
  shutOut: boolean;
  next: string;
};

export type ReplyEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "reply";
  model: string;
  parts: (Text | Thinking | Call)[];
  stop: "end" | "length" | "refusal" | "interrupted";
  usage: Usage;
};

export type RequestToShow = {
  /** Null in the first event. */
  show: string | null;
};

export type ResolveConflict = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  conflict: string;
  keep: "mine" | "theirs";
};

export type Restart = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Seconds to wait for each turn to finish the step that it is in. */
  wait?: number;
};

export type Restore = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** The files as they were before this turn, from 1. */
  turn?: number | null;
  /** Instead of `turn`: the `undo` of an earlier restore. */
  undo?: string | null;
  /** Only these files or folders. */
  paths?: string[] | null;
};

export type Restored = {
  chat: string;
  /** Pass it to `restore` to get back the files as they were just now. */
  undo: string;
  written: string[];
  deleted: string[];
  /** Not restored: something that no checkpoint can hold is in the way. */
  left: string[];
};

export type ResultEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "result";
  call: string;
  name: string;
  text: string;
  images: Attachment[];
  detail: Record<string, unknown>;
  failed: boolean;
  interrupted: boolean;
  endsTurn: boolean;
};

export type Retried = {
  planSpent: PlanSpent | null;
  /** No model on its list of fallbacks is open either. */
  allClosed: boolean;
  /** The chat waits for a reset, and has sent nothing. */
  parks: boolean;
  chat: string;
  /** The chat's latest turn. */
  turn: number;
  /** `started` a turn; is read at the `next_step` or in the `next_turn`; or is `waiting` on a hold. */
  delivered: "started" | "next_step" | "next_turn" | "waiting";
  /** Set when its worktree is gone, and is made again. */
  worktreeNote: string | null;
  /** The model that the turn goes on with. */
  model: string | null;
};

export type Retry = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** When the model's plan is spent: `stop` as `quota`, `wait` until it resets, or switch to the first of `fallbacks` that is open (and wait if none is). */
  onQuota?: "stop" | "wait" | "fallback" | null;
  /** In order. No model outside this list is used. */
  fallbacks?: string[] | null;
  /** As `provider/model`; `models` lists them. */
  model?: string | null;
  /** One of the model's effort levels. */
  effort?: string | null;
  /** The chat's id. It may be left out when `task` is given. */
  chat?: string;
  /** A subagent's id, from `tasks`, to retry that instead. */
  task?: string | null;
  /** If its plan is spent, let this turn wait for the reset and go on. */
  wait?: boolean;
};

export type Reveal = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** Relative to the chat's folder. */
  path?: string;
  /** Show it in the file manager, or open it in its app. */
  action?: "reveal" | "open";
};

export type Rewind = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** This turn and all after it are taken back. */
  turn: number;
  /** A later message within that turn, to go back only to there. */
  seq?: number | null;
  /** What to send in its place. Left out, the same message again. */
  message?: string | null;
  /** Also put the files back as they were before that turn. */
  restore?: boolean;
  /** More files to go with it. */
  attachments?: Upload[];
  /** The `blob` of each old attachment to leave out. */
  without?: string[];
};

/** Takes back the entries from `to` up to this one. */
export type RewindEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "rewind";
  to: number;
};

export type Rewound = {
  chat: string;
  /** The new turn: numbers are never used twice. */
  turn: number;
  delivered: "started" | "next_step" | "next_turn" | "waiting";
  restored: Restored | null;
};

export type RoutineDetail = {
  routine: string;
  agent: string | null;
  /** The chat that it belongs to, when it is not an agent's. */
  chat: string | null;
  name: string;
  prompt: string;
  /** `mail` if a chat that had read mail wrote it. */
  labels: string[];
  schedule: Schedule;
  /** The schedule in words. */
  words: string;
  zone: string;
  /** Its next times; while it is paused, those that it would have. */
  fires: string[];
  paused: boolean;
  missed: "run" | "skip";
  runsIn: "chat" | "own";
  ownChat: string | null;
  check: CheckFirst | null;
  webhook: Webhook | null;
  running: boolean;
  /** Set when its last run failed, its check is broken, or it waits. */
  trouble: string | null;
  triesAgain: string | null;
  /** The latest that fired. */
  lastRun: Run | null;
  /** Times skipped or missed since it last fired. */
  skips: number;
  /** Newest first: the latest 20 each of runs, quiet checks and lost times. */
  runs: Run[];
};

export type RoutineList = {
  routines: RoutineRow[];
  /** The machines that didn't answer. */
  unlisted: string[];
};

export type RoutineOwner = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent?: string | null;
  /** Instead of an agent: a chat that you started. */
  chat?: string | null;
};

export type RoutineRow = {
  routine: string;
  agent: string | null;
  /** The chat that it belongs to, when it is not an agent's. */
  chat: string | null;
  name: string;
  prompt: string;
  /** `mail` if a chat that had read mail wrote it. */
  labels: string[];
  schedule: Schedule;
  /** The schedule in words. */
  words: string;
  zone: string;
  /** Its next times; while it is paused, those that it would have. */
  fires: string[];
  paused: boolean;
  missed: "run" | "skip";
  runsIn: "chat" | "own";
  ownChat: string | null;
  check: CheckFirst | null;
  webhook: Webhook | null;
  running: boolean;
  /** Set when its last run failed, its check is broken, or it waits. */
  trouble: string | null;
  triesAgain: string | null;
  /** The latest that fired. */
  lastRun: Run | null;
  /** Times skipped or missed since it last fired. */
  skips: number;
};

export type Rules = {
  path: string;
  text: string;
};

/** What became of a due time, of a stretch of them that met one fate, or of a batch of events. */
export type Run = {
  run: string;
  origin: "schedule" | "webhook" | "hand";
  /** `quiet`: its check found nothing. */
  state: "checking" | "waiting" | "running" | "ran" | "failed" | "stopped" | "quiet" | "skipped" | "missed";
  /** Why it failed, was skipped or was missed. */
  reason: string | null;
  due: string;
  lastDue: string;
  /** How many due times it stands for, from `due` to `lastDue`. */
  times: number;
  late: boolean;
  /** 0 for the run itself, then 1 and up for each further try. */
  attempt: number;
  events: number;
  /** What its check printed. */
  printed: string | null;
  inChat: string | null;
  turn: number | null;
  nothingToReport: boolean;
  usage: Usage;
  ended: string | null;
};

export type RunWorkflow = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** By name, id or folder. */
  project: string;
  /** Its file's name, without `.json`. */
  workflow: string;
  /** Text for its prompts' `{{input}}`. */
  input?: string;
};

export type RuntimeList = {
  runtimes: RuntimeView[];
};

export type RuntimeMail = {
  /** An external runtime that works for the agent may have mail. */
  on: boolean;
};

export type RuntimeView = {
  name: string;
  title: string;
  /** `found` is installed, and not yet added. */
  state: "missing" | "installing" | "found" | "added";
  added: boolean;
  /** Lookout can install it. */
  preset: boolean;
  /** The subscription that it runs on. */
  plan: string | null;
  /** The model that runs on it with its own default. */
  model: string;
  /** How many it last listed. */
  models: number;
  command: string[] | null;
  /** Null for a value that is in the vault. */
  variables: Record<string, string | null>;
  /** The vendor's own sign-in, to run in a terminal on its machine. */
  signIn: string[] | null;
  /** What ask and plan mode come to there. */
  modes: string;
  /** Why it last failed to work. */
  problem: ChatsProblem | null;
};

export type Sandbox = {
  on: boolean;
  network: boolean;
};

export type SaveClient = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  /** Null removes the client. */
  clientId: string | null;
  scope?: string | null;
  /** Only for `agent`, on a shared connector that has a client. */
  alone?: boolean;
};

export type SaveDraft = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  text: string;
};

export type SaveLogin = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** Its https address. The login fills on that host and port alone. */
  site: string;
  username: string;
  password: string;
};

export type SaveMemory = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An agent's memory, by its name or id. */
  agent?: string | null;
  /** A project's memory, by its name, id or folder. */
  project?: string | null;
  /** The memory that this chat uses. With none of the three: Everywhere, or a model's own. */
  chat?: string | null;
  text: string;
  /** For every chat and agent. */
  everywhere?: boolean;
};

export type SaveNewChatDraft = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The project that the chat would start in. */
  project?: string | null;
  text: string;
};

export type SaveRules = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  text: string;
  /** The text that you started from: changes made since are kept. */
  base?: string | null;
};

export type SaveSkill = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A project's id, name or folder. Left out: Everywhere. */
  project?: string | null;
  /** In place of `project`, an agent's name or id. */
  agent?: string | null;
  name: string;
  /** Picks among those with one name. The one that wins by default. */
  path?: string | null;
  /** The whole SKILL.md. */
  text: string;
  /** The text that was edited. Refused if the file now differs. */
  base?: string | null;
};

/** One of `{at, zone?}`, `{everyMinutes}`, `{cron, zone?}` or `{webhook: {publicKey?}}`. */
export type Schedule = {
  /** Once: `2027-01-31T17:00`, with or without an offset, or the next `17:00`. */
  at?: string | null;
  everyMinutes?: number | null;
  /** Five fields, or a shorthand such as `@daily`. */
  cron?: string | null;
  /** An IANA name. Yours by default. */
  zone?: string | null;
  webhook?: WebhookSchedule | null;
};

export type SchedulePreview = {
  words: string;
  fires: string[];
  zone: string;
};

export type ScheduleWorkflow = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** By name, id or folder. */
  project: string;
  /** Its file's name, without `.json`. */
  workflow: string;
  /** Text for its prompts' `{{input}}`. */
  input?: string;
  /** Null takes it off its schedule. */
  schedule: Schedule | null;
};

export type Search = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Plain words; each may be the start of one. */
  query: string;
  /** Every match in this chat, rather than the best of each chat. */
  chat?: string | null;
  limit?: number;
};

export type Secret = {
  name: string;
  /** It has no value on this machine. */
  missing: boolean;
  /** The agent has asked for it. */
  asked: boolean;
};

export type SecretList = {
  secrets: Secret[];
  /** An external runtime that drives the agent gets them too. */
  runtimes: boolean;
};

export type SectionList = {
  sections: AgentSection[];
};

export type SendMessage = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A chat's id, an agent's name or id, or `user`. */
  to: string;
  message: string;
  /** Its reply comes back as a message. */
  ask?: boolean;
};

export type SendTest = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Only this one. Every channel that is on by default. */
  channel?: string | null;
};

export type Sender = {
  kind: "user" | "app" | "agent" | "chat" | "routine" | "lookout";
  name: string;
  chat: string | null;
  agent: string | null;
};

export type Sent = {
  /** `direction` is a follow-up to a chat in the sender's charge. */
  kind: "message" | "ask" | "reply" | "direction" | "user";
  to: Sender;
  delivered: "started" | "next_step" | "next_turn" | "waiting";
  /** Its id, for a message between agents or chats. */
  message: string | null;
  /** The name of the other machine that it goes to. */
  machine: string | null;
  /** That machine is offline, and gets it when it is back. */
  offline: boolean;
};

export type SetAllowance = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  agentsWithoutAsking: number;
};

export type SetAllowedModels = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** Null allows any. Its own model is always listed. */
  models: string[] | null;
};

export type SetAutoFill = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  login: string;
  autoFill: boolean;
};

export type SetCapacity = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** This machine as a whole by default. */
  project?: string | null;
  /** Null: no cap for a project, the default for the machine. */
  most: number | null;
};

export type SetConnectorKey = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  kind?: "header" | "variable" | "secret";
  /** Of the header, variable or secret. */
  name?: string;
  /** In `Authorization`, a bare key is sent as `Bearer <key>`. */
  value: string;
};

export type SetGmailClient = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The text of the client's JSON. */
  file?: string | null;
  /** With `clientSecret`, in place of `file`. */
  clientId?: string | null;
  clientSecret?: string | null;
};

export type SetHarnesses = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  on: boolean;
};

export type SetLimits = {
  turnTokens?: number | null;
  turnDollars?: number | null;
  /** A day is the user's, by their time zone. */
  dayTokens?: number | null;
  dayDollars?: number | null;
  /** Turns that it starts by itself in any hour. */
  hourTurns?: number | null;
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
};

export type SetPhoto = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** A PNG, JPEG, GIF or WebP image, in base64. Null removes the photo. */
  data: string | null;
};

export type SetPlugin = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  name: string;
  on: boolean;
};

export type SetPublicAddress = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Such as https://box.example.org. Null removes it. */
  address: string | null;
  /** First see that it reaches this host. */
  check?: boolean;
};

export type SetRuntimeMail = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  on: boolean;
};

export type SetRuntimeSecrets = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  on: boolean;
};

export type SetSandbox = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  agent?: string | null;
  project?: string | null;
  on: boolean;
  /** Left out, it stays as it was; at first it is on. */
  network?: boolean | null;
};

export type SetSecret = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent: string;
  /** The environment variable's name. */
  name: string;
  value: string;
};

export type SetSkill = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A project's id, name or folder. Left out: Everywhere. */
  project?: string | null;
  /** In place of `project`, an agent's name or id. */
  agent?: string | null;
  name: string;
  /** Picks among those with one name. The one that wins by default. */
  path?: string | null;
  on: boolean;
};

export type SetTimeZone = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An IANA name. Null goes back to this machine's. */
  zone: string | null;
};

export type SetTraining = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** A provider or a runtime. */
  provider: string;
  /** Its label. Needed when the provider has several. */
  account?: string | null;
  /** True: training is off at the provider. False: it may train. Null: go by what Lookout knows. */
  off: boolean | null;
};

export type SetWakefulness = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** How long to stay awake after the last turn. */
  minutes: number;
};

export type SetupStep = {
  text: string;
  url: string;
};

/** A background command that is still running. */
export type Shell = {
  id: string;
  command: string;
  /** Seconds. */
  runningFor: number;
  /** The pattern that will wake the chat. */
  watching: string | null;
};

export type Shown = {
  request: JoinRequest;
  /** False if no window is open on this machine. */
  shown: boolean;
  next: string;
};

export type ShownCard = {
  card: string;
  chat: string;
  /** Null in a project's chat, where a password can only be used once. */
  agent: string | null;
  kind: "save" | "fill" | "code";
  origin: string;
  username: string;
  login: string | null;
  edition: number | null;
  answer: "yes" | "no" | null;
  expires: string;
  title: string;
};

export type ShutDown = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Seconds to wait for each turn to finish the step that it is in. */
  wait?: number;
};

export type SidebarMachine = {
  machine: string;
  name: string;
  /** It is the one that you are connected to. */
  here: boolean;
  online: boolean;
  /** It runs agents. */
  agents: boolean;
  /** It has room for one more. */
  takesAgents: boolean;
};

/** Each row replaces the one with its id. */
export type SidebarUpdate = {
  /** The state starts afresh here: forget every earlier row. */
  reset: boolean;
  /** The next update goes on with the state that `reset` began. The first has every project and section, and the agents and chats that a sidebar shows first. */
  more: boolean;
  /** Archived ones included. */
  agents: AgentRow[];
  /** Projects' chats: the latest of each, and all that are unread or not at rest. */
  chats: ChatRow[];
  projects: ProjectRow[];
  sections: AgentSection[];
  /** All of them, whenever any changes. */
  machines: SidebarMachine[] | null;
  /** The ids of rows that are gone. */
  removed: string[];
  /** What else to read again, such as `models`, `devices` or `rules`. */
  changed: string[];
};

export type SignInConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  /** The address that the window is on. Loopback by default. */
  origin?: string | null;
  /** For a server that lets no app register itself. */
  clientId?: string | null;
  clientSecret?: string | null;
};

export type SignInLink = {
  url: string;
  expires: string;
  /** Its QR code, row by row, with no margin. True is dark. */
  qr: boolean[][];
  /** False when the link works on this machine only. */
  public: boolean;
};

export type SignInProgress = {
  state: "waiting" | "done" | "failed";
  message: string;
  next: string;
};

export type SignInStarted = {
  signIn: string;
  /** The id of the machine that waits for it. */
  machine: string;
  /** The page to open in a browser. */
  url: string;
  /** How the address that the browser ends on starts. */
  returnsTo: string;
};

export type SignedOut = {
  revoked: boolean;
};

export type Size = {
  /** In bytes, like the next three. */
  total: number;
  /** Its home, checkpoints and photo. */
  folder: number;
  memory: number;
  chats: number;
  files: number;
  routines: number;
  /** How many secrets and logins it has. */
  secrets: number;
};

export type SizeSignIn = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  name: string;
  columns?: number;
  rows?: number;
};

export type SizeTerminal = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  columns?: number;
  rows?: number;
};

export type Skill = {
  name: string;
  description: string;
  /** Why it can't be used. */
  error: string | null;
  /** Its SKILL.md. */
  path: string;
  source: "project" | "agent" | "everywhere" | "plugin" | "built_in";
  /** The other agent that it is kept for. */
  harness: string | null;
  plugin: string | null;
  on: boolean;
  /** Whose skill of the same name is used in its place. */
  overriddenBy: string | null;
  /** It is on, readable and not overridden. */
  offered: boolean;
  /** It is used only when a message names it. */
  onlyOnRequest: boolean;
  editable: boolean;
};

export type SkillList = {
  skills: Skill[];
  /** Other agents' skills and global rules are read. */
  harnesses: boolean;
};

export type SkillText = {
  name: string;
  description: string;
  /** Why it can't be used. */
  error: string | null;
  /** Its SKILL.md. */
  path: string;
  source: "project" | "agent" | "everywhere" | "plugin" | "built_in";
  /** The other agent that it is kept for. */
  harness: string | null;
  plugin: string | null;
  on: boolean;
  /** Whose skill of the same name is used in its place. */
  overriddenBy: string | null;
  /** It is on, readable and not overridden. */
  offered: boolean;
  /** It is used only when a message names it. */
  onlyOnRequest: boolean;
  editable: boolean;
  text: string;
};

export type SkippedConnector = {
  id: string;
  error: string;
};

export type Span = {
  start: string;
  end: string;
  readings: number;
};

export type StartPlane = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** For a NATS of your own: the text of a .creds file, an nkey seed, user:password, or a token. */
  credentials?: string | null;
  /** For a NATS of your own: the certificate, as PEM, of the authority that signed its own. */
  authority?: string | null;
  /** HOST:PORT. 0.0.0.0:7464 at first; port 0 takes a free one. */
  listen?: string | null;
  /** HOST:PORT to take WebSockets on too. Empty turns it off. */
  websocket?: string | null;
  /** Where other machines reach it. This machine's own addresses by default. */
  advertise?: string[] | null;
  /** The URLs of your own NATS, to use in its place. */
  nats?: string[];
  /** How many of that cluster's servers keep each record. */
  replicas?: number;
};

/** Written before a call runs, so that a restart knows what may have happened. */
export type StartedEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "started";
  call: string;
};

export type Status = {
  pid: number;
  url: string;
  /** systemd or launchd started it, and brings it back. */
  service: boolean;
  version: string;
  machine: string;
  home: string;
  started: string;
  now: string;
  /** Whether any model provider is set up. */
  providers: boolean;
  /** The first few known models that can run now. `models` lists all. */
  models: string[];
  plans: ProviderUsage[];
  projects: number;
  /** The first few. `projects` lists all. */
  projectNames: string[];
  agents: number;
  /** How many chats are in each state, archived ones aside. */
  chats: Record<string, number>;
};

export type Steer = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Images or files that go with it. */
  attachments?: Upload[];
  /** A JSON Schema. The turn ends by submitting a match, given as `result`. */
  schema?: Record<string, unknown> | null;
  /** The chat's id. */
  chat: string;
  message: string;
  /** Wait for the running turn to end, even with Multitask on. */
  queue?: boolean;
};

export type Steered = {
  chat: string;
  /** The chat's latest turn. */
  turn: number;
  /** `started` a turn; is read at the `next_step` or in the `next_turn`; or is `waiting` on a hold. */
  delivered: "started" | "next_step" | "next_turn" | "waiting";
  /** Set when its worktree is gone, and is made again. */
  worktreeNote: string | null;
};

export type StepProgress = {
  step: string;
  needs: string[];
  state: "waiting" | "running" | "done" | "failed" | "stopped";
  /** Why it could not be laid out. */
  reason: string | null;
  tasks: TaskProgress[];
};

export type Stopped = {
  chat: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
};

export type SubscribePush = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With the two keys, from the browser's subscription. */
  endpoint: string;
  p256dh: string;
  auth: string;
};

/** Stands, for the model, in place of every entry before `keeps_from`. */
export type SummaryEntry = {
  /** Counts from 1 in each chat, with no gaps. */
  seq: number;
  turn: number;
  at: string;
  /** Such as `untrusted`; what is derived inherits them. */
  labels: string[];
  kind: "summary";
  keepsFrom: number;
  text: string;
  /** The user's latest words from the part that it replaces. */
  requests: string[];
  files: string[];
};

export type SwitchConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  on: boolean;
  /** For this chat alone, with its subagents. */
  chat?: string | null;
};

export type SwitchConnectorTool = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  /** By the server's name for it. */
  tool: string;
  on: boolean;
  /** For this agent alone. */
  forAgent?: string | null;
};

export type SyncConflict = {
  /** Changes whenever either version does. */
  conflict: string;
  page: "rules" | "memory" | "connectors" | "skills" | "plugins";
  title: string;
  /** This machine's version, in words. Null if it was deleted. */
  mine: string | null;
  theirs: string | null;
  /** The name of the machine that `theirs` came from. */
  other: string;
};

export type SyncStatus = {
  machine: string;
  /** A machine that stands alone has nothing to sync with. */
  joined: boolean;
  connected: boolean;
  syncedAt: string | null;
  conflicts: SyncConflict[];
  failures: NotSynced[];
  /** Other machines with conflicts. Name one as `machine`. */
  elsewhere: AskingMachine[];
};

export type TaskList = {
  /** Newest first. */
  tasks: TaskRow[];
  more: boolean;
};

export type TaskProgress = {
  /** Its item, for a step that runs for each of a list. */
  item: string | null;
  state: "waiting" | "running" | "done" | "failed" | "stopped";
  /** Its subagent. */
  chat: string | null;
  result: unknown;
  /** Where its changes are, if it had a worktree. */
  branch: string | null;
  /** Why it failed, or what it waits for. */
  reason: string | null;
};

export type TaskRow = {
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** The name of the machine that it runs on. */
  machine: string;
  project: string | null;
  agent: string | null;
  parent: string | null;
  lane: string | null;
  startedBy: Sender;
  model: string | null;
  /** The fallback model that its latest turn is on, if any. */
  runningOn: string | null;
  /** The number of its latest turn, from 1. */
  turn: number;
  /** The last reply of a turn that is over. Lists cut it short. */
  reply: string | null;
  /** The typed answer, when a schema was given. */
  result: Record<string, unknown> | null;
  /** `schema` when the turn ended without a typed answer. */
  resultError: string | null;
  /** Why the turn stopped, or why it waits. */
  error: ChatsProblem | null;
  /** When a waiting turn goes on by itself. */
  until: string | null;
  /** What it is doing while it runs, in a few plain words. */
  doing: string | null;
  questions: Question[];
  shells: Shell[];
  worktree: ChatWorktree | null;
  /** What to do now, when there is something. */
  next: string | null;
  /** For a chat with no turn: the workflow runs that it hosted. */
  workflowRuns: number;
  /** Its words go to no model that may train on them. */
  holdsMail: boolean;
  team: Teamwork;
  archived: boolean;
  unread: boolean;
  created: string;
  updated: string;
  /** The subagent's id, which is also its `chat`. */
  task: string;
};

export type TaskTranscript = {
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  /** While it is `unreachable`: what it was last known to be. */
  lastState: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable" | null;
  /** The name of the machine that it runs on. */
  machine: string;
  project: string | null;
  agent: string | null;
  parent: string | null;
  lane: string | null;
  startedBy: Sender;
  model: string | null;
  /** The fallback model that its latest turn is on, if any. */
  runningOn: string | null;
  /** The number of its latest turn, from 1. */
  turn: number;
  /** The last reply of a turn that is over. Lists cut it short. */
  reply: string | null;
  /** The typed answer, when a schema was given. */
  result: Record<string, unknown> | null;
  /** `schema` when the turn ended without a typed answer. */
  resultError: string | null;
  /** Why the turn stopped, or why it waits. */
  error: ChatsProblem | null;
  /** When a waiting turn goes on by itself. */
  until: string | null;
  /** What it is doing while it runs, in a few plain words. */
  doing: string | null;
  questions: Question[];
  shells: Shell[];
  worktree: ChatWorktree | null;
  /** What to do now, when there is something. */
  next: string | null;
  /** For a chat with no turn: the workflow runs that it hosted. */
  workflowRuns: number;
  /** Its words go to no model that may train on them. */
  holdsMail: boolean;
  team: Teamwork;
  archived: boolean;
  unread: boolean;
  created: string;
  updated: string;
  /** The subagent's id, which is also its `chat`. */
  task: string;
  transcript: Line[];
};

export type TeamControls = {
  /** Why all agents are paused, if they are. */
  allPaused: string | null;
  /** The agents that are paused on their own. */
  paused: string[];
  /** The agents that only you edit. */
  locked: string[];
  /** How many chats and subagents a turn may start or steer unasked. */
  agentsWithoutAsking: number;
};

export type Teamwork = {
  /** The agent that directs this chat. */
  holder: Holder | null;
  /** Why its agent is paused, if it is. */
  paused: string | null;
  /** Its conversations that wait for the user. */
  held: HeldWith[];
  /** Whose answers it waits for. */
  waitingFor: Sender[];
  /** How many of the chats that it started have work in flight. */
  waitingOn: number;
  /** Whom its last turn couldn't answer. */
  unanswered: Sender | null;
  /** Its subagents at work, and an agent's routines; what needs you first. */
  work: Work[];
};

export type TerminalUpdate = {
  /** What it printed, control sequences included. */
  text: string;
  /** Clear the screen first: `text` is a replay. */
  reset: boolean;
  /** Set in the last update, when the shell has ended. */
  exitCode: number | null;
};

export type TestOutcome = {
  channel: string;
  name: string;
  /** Null if the channel took it. */
  problem: string | null;
};

export type TestOutcomes = {
  results: TestOutcome[];
};

export type Text = {
  kind: "text";
  text: string;
  opaque: Record<string, unknown> | null;
};

export type Thinking = {
  kind: "thinking";
  text: string;
  opaque: Record<string, unknown> | null;
};

export type TimeZone = {
  zone: string;
  machineZone: string;
  chosen: boolean;
};

export type Todo = {
  text: string;
  status: "pending" | "doing" | "done";
};

export type Token = {
  token: string;
};

export type ToolGroup = {
  title: string;
  tools: OfferedTool[];
};

export type ToolList = {
  tools: Record<string, unknown>[];
};

export type ToolSpec = {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
};

export type Totals = {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** The sum of those four. */
  tokens: number;
  requests: number;
  turns: number;
  compactions: number;
  /** Turns of subagents, which `turns` leaves out. */
  taskRuns: number;
  /** What was billed per token. Null if any price is unknown. */
  dollars: number | null;
  /** The part whose price is known. */
  knownDollars: number;
  /** The tokens whose price is not. */
  unpricedTokens: number;
};

export type TrainingList = {
  accounts: AccountTraining[];
  chat: ChatTraining | null;
};

export type TriedCheck = {
  output: string;
  /** What it wrote to stderr. */
  errors: string;
  exitCode: number | null;
  /** Why it says nothing about what it was meant to check. */
  broken: string | null;
  /** Whether the prompt would run. For `changes`: the first time. */
  passes: boolean;
};

export type Trouble = {
  code: string;
  message: string;
  next: string;
};

export type TrustConnector = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** With neither this nor `agent`, it is Everywhere. */
  project?: string | null;
  agent?: string | null;
  /** Its key, or its ID. */
  connector: string;
  /** The one that was shown with the command or URL. */
  fingerprint: string;
  /** Needed when it takes the place of one of yours. */
  override?: boolean;
};

export type TryCheck = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The agent's name or id. */
  agent?: string | null;
  /** Instead of an agent: a chat that you started. */
  chat?: string | null;
  check: CheckFirst;
  /** A sample event, for its input. */
  input?: string;
};

export type TurnCheckpoint = {
  turn: number;
  restorable: boolean;
  /** Why the checkpoint could not be taken. */
  problem: ChatsProblem | null;
  /** What the turn changed, once it is over. */
  changed: Changed | null;
};

export type TypeInSignIn = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  name: string;
  text: string;
};

export type TypeInTerminal = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  text: string;
};

export type UnlinkGmail = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** Its address or ID. */
  account: string;
  /** Forget it here even if Google can't be told. */
  force?: boolean;
};

export type Unlinked = {
  email: string;
  /** Google has withdrawn the access. */
  revoked: boolean;
};

export type Unqueue = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** The id of a message in the chat's `queued`. */
  message: string;
  /** `send` has it read at the next step. */
  action?: "remove" | "send";
};

export type UnreadMemory = {
  file: string;
  problem: string;
};

export type Upload = {
  name: string;
  /** The file's bytes, in base64. */
  data: string;
};

/** The four counts never overlap: `input` leaves out what was read from or written to a cache. */
export type Usage = {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** Null when the price is unknown. */
  dollars: number | null;
};

export type UsageDay = {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** The sum of those four. */
  tokens: number;
  requests: number;
  turns: number;
  compactions: number;
  /** Turns of subagents, which `turns` leaves out. */
  taskRuns: number;
  /** What was billed per token. Null if any price is unknown. */
  dollars: number | null;
  /** The part whose price is known. */
  knownDollars: number;
  /** The tokens whose price is not. */
  unpricedTokens: number;
  day: string;
  groups: DayShare[];
};

export type UsageGroup = {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** The sum of those four. */
  tokens: number;
  requests: number;
  turns: number;
  compactions: number;
  /** Turns of subagents, which `turns` leaves out. */
  taskRuns: number;
  /** What was billed per token. Null if any price is unknown. */
  dollars: number | null;
  /** The part whose price is known. */
  knownDollars: number;
  /** The tokens whose price is not. */
  unpricedTokens: number;
  /** Null for what belongs to no agent, or to no project. */
  id: string | null;
  name: string;
  /** By agent or account: about how much of each account's week went here. */
  weekPercent: Record<string, number> | null;
};

export type Waiting = {
  /** The approving machine shows the same one. */
  number: string;
  /** For `open_add_link`. */
  link: string;
};

export type WaitingMail = {
  /** Only those that something waits for. */
  machines: MailFor[];
};

export type Wakefulness = {
  /** This machine has `caffeinate` or `systemd-inhibit`. */
  available: boolean;
  /** It is being kept awake now. */
  holding: boolean;
  batteryLow: boolean;
  minutes: number;
};

export type WatchChat = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** The chat's id. */
  chat: string;
  /** The last `seq` that you have. */
  after?: number | null;
  /** Without `after`: how many of the latest entries to send. */
  limit?: number;
};

export type WayBack = {
  /** Where the browser goes next. */
  redirect: string;
};

export type Webhook = {
  /** Null for a model. */
  url: string | null;
  /** Only in the answer that makes it. It is never shown again. */
  secret: string | null;
  lastEvent: string | null;
  eventsToday: number;
  /** Events that no run has taken yet. */
  waiting: number;
};

export type WebhookSchedule = {
  /** The sender's Ed25519 key, `whpk_…`. Without it, Lookout makes a secret. */
  publicKey?: string | null;
};

export type Whose = {
  /** The machine to run on, by name or id. */
  machine?: string | null;
  /** Any id of yours. A repeat gets the first answer and changes nothing. */
  requestId?: string | null;
  /** An agent's memory, by its name or id. */
  agent?: string | null;
  /** A project's memory, by its name, id or folder. */
  project?: string | null;
  /** The memory that this chat uses. With none of the three: Everywhere, or a model's own. */
  chat?: string | null;
};

export type Work = {
  chat: string;
  title: string;
  state: "queued" | "running" | "background" | "question" | "quota" | "parked" | "held" | "done" | "stopped" | "failed" | "unreachable";
  parent: string | null;
  /** For a subagent, the Task call that started it. */
  call: string | null;
};

export type WorkflowList = {
  /** Where this project's workflow files go. */
  folder: string;
  workflows: WorkflowRow[];
};

export type WorkflowRow = {
  workflow: string;
  description: string;
  steps: string[];
  /** Why its file can't be used. */
  error: string | null;
  schedule: Schedule | null;
  words: string | null;
  fires: string[];
  /** What its scheduled runs start with. */
  input: string;
  /** The latest, newest first. */
  runs: WorkflowRunRow[];
};

export type WorkflowRun = {
  run: string;
  workflow: string;
  project: string;
  /** Its host chat. */
  chat: string;
  origin: "hand" | "model" | "schedule";
  input: string;
  state: "running" | "done" | "failed" | "stopped" | "missed" | "skipped";
  reason: string | null;
  started: string;
  ended: string | null;
  steps: StepProgress[];
};

export type WorkflowRunRow = {
  run: string;
  workflow: string;
  project: string;
  /** Its host chat. */
  chat: string;
  origin: "hand" | "model" | "schedule";
  input: string;
  state: "running" | "done" | "failed" | "stopped" | "missed" | "skipped";
  reason: string | null;
  started: string;
  ended: string | null;
};

export type WorktreeFate = {
  chat: string;
  path: string;
  branch: string;
  /** Its folder is gone. */
  removed: boolean;
  branchRemoved: boolean;
  /** The commit that was judged. */
  commit: string | null;
  /** Where that commit was merged or pushed. */
  landed: string | null;
  /** The commits that keep the branch. */
  unmerged: string[];
  /** What went, what stayed, and why. */
  message: string;
};

export type WorktreeList = {
  /** There are more: call again with a larger `offset`. */
  more: boolean;
  worktrees: WorktreeRow[];
  /** Removed worktrees' folders that wait to be reused. */
  spares: number;
};

export type WorktreeRow = {
  path: string;
  branch: string;
  /** The branch, or `HEAD`, that it started from. */
  base: string | null;
  state: "preparing" | "ready" | "removed";
  /** Why archiving the chat left it. */
  kept: string | null;
  pullRequest: PullRequest | null;
  chat: string;
  title: string;
  project: string;
  archived: boolean;
  machine: string;
};

/** A project's `.lookout/worktree.json`. */
export type WorktreeSettings = {
  file: string;
  trust: "none" | "approved" | "unapproved" | "changed" | "invalid";
  fingerprint: string | null;
  error: string | null;
  /** The project is a git repository with a commit. */
  available: boolean;
  setup: string | null;
  teardown: string | null;
  path: string[];
  env: Record<string, string>;
  requires: string[];
  /** With no setup: what would install from its lockfiles. */
  suggestedSetup: string | null;
};

export type Operations = {
  /** Send notifications to an Apprise URL too. It is kept in the vault and never shown again. */
  add_channel: { input: AddChannel; output: Channel };
  /** Add a remote URL or a local command. In a project or for an agent, this writes its `.lookout/mcp.json`. */
  add_connector: { input: AddConnector; output: ConnectorDetail };
  /** Add the servers of a pasted config. Credentials in it go to the vault, never to a file. */
  add_connectors: { input: AddConnectors; output: AddedConnectors };
  /** Add a provider or one more account of it, or replace the one of that name. Its key goes in the vault. */
  add_provider: { input: AddProvider; output: AddedProvider };
  /** Add an ACP agent, or replace the one of that name. The model `<name>/default` then runs on it. */
  add_runtime: { input: AddRuntime; output: AddedRuntime };
  /** Move the host's clock forward, and fire the timers that come due. For tests. */
  advance_clock: { input: AdvanceClock; output: Now };
  /** One agent: its profile, its chat and its home folder. */
  agent: { input: OneAgent; output: AgentDetail };
  /** The conversations between agents, each with its state. */
  agent_activity: { input: ListActivity; output: Activity };
  /** The messages of one conversation, or those that a chat sent and received. */
  agent_messages: { input: ListMessages; output: MessageList };
  /** The agents of every machine, oldest first. */
  agents: { input: ListAgents; output: AgentList };
  /** Answer the question that a chat waits on, or allow or deny the call that waits for approval. */
  answer: { input: GiveAnswer; output: Done };
  /** Let an app in, or turn it away. */
  answer_app_request: { input: AnswerAppRequest; output: WayBack };
  /** Approve a machine's request to join, or turn it down. An approved machine gets the account key. */
  answer_join: { input: AnswerJoin; output: JoinRequest };
  /** Answer a login card. */
  answer_login: { input: AnswerCard; output: Done };
  /** What apps have changed, or tried to. Reads are not recorded. */
  app_actions: { input: ListAppActions; output: AppActions };
  /** An app's request to sign in, as the consent page shows it. */
  app_request: { input: OneAppRequest; output: AppRequest };
  /** The MCP server's address, the apps that use it, and the tools that they can be given. */
  apps: { input: Input; output: AppAccess };
  /** Put chats away, stopping whatever they run, or bring them back. A message brings one back too. A worktree is removed when nothing in it is uncommitted, and its branch when that is merged or pushed. */
  archive: { input: Archive; output: Archived };
  /** Stop an agent and put it away, or bring it back. */
  archive_agent: { input: ArchiveAgent; output: AgentDetail };
  /** The bytes of a message's attachment, or of an image in a tool's result. */
  attachment: { input: GetAttachment; output: Blob };
  /** Wait until this machine's request to join has been approved, turned down or has expired. */
  await_join: { input: Input; output: PlaneStatus };
  /** Write the running host's state to one file, keys included. Worktrees and logs are left out. */
  backup: { input: MakeBackup; output: Backup };
  /** A chat's or a project's branch: what is uncommitted, and how far ahead and behind it is. */
  branch_status: { input: ReadBranch; output: BranchStatus };
  /** The folders within a folder of this machine. */
  browse_folders: { input: BrowseFolders; output: FolderList };
  /** Keep an agent where it is. Once it has been sent, this needs the control plane: until that answers, the move is `cancelling`. */
  cancel_move: { input: OneAgent; output: MoveState };
  /** Stop waiting for a connector's sign-in. */
  cancel_sign_in: { input: OneSignIn; output: Done };
  /** Stop a chat's subagents, or one of them. The chat itself goes on, and is told. */
  cancel_task: { input: CancelTask; output: Cancelled };
  /** How many chats run on this machine and in each project, and how many may. */
  capacity: { input: Input; output: MachineCapacity };
  /** Change a memory's words, or where it applies. It keeps the name of whoever saved it. */
  change_memory: { input: ChangeMemory; output: Memory };
  /** The files that a chat changed, with stats and hunks: in the whole chat, in one turn, or uncommitted. */
  changes: { input: ReadChanges; output: Changes };
  /** Where notifications go. The desktop is listed only on a machine that has one. */
  channels: { input: Input; output: ChannelList };
  /** One chat in depth: its state, reply, to-dos and transcript. With `wait`, it answers as soon as the chat is no longer queued or running. */
  check: { input: Check; output: Checked };
  /** Start a runtime to learn its models. It sends no prompt, so some show that they are signed out only later. */
  check_runtime: { input: OneRuntime; output: RuntimeView };
  /** A chat's checkpoints, each with what its turn changed. */
  checkpoints: { input: OneChat; output: CheckpointList };
  /** End a runtime's sign-in, and forget what it printed. */
  close_runtime_sign_in: { input: OneRuntime; output: Done };
  /** End a chat's terminal and what runs in it. */
  close_terminal: { input: OneChat; output: Done };
  /** Commit all that is uncommitted in a chat's checkout, as you and with your hooks. */
  commit_changes: { input: CommitChanges; output: Committed };
  /** Replace the older part of a chat's context with a summary. The transcript stays whole. */
  compact: { input: OneChat; output: Compacted };
  /** Change a chat's title, model, effort, variant, mode, plan policy or Multitask, from its next step on. A null model, effort, variant or onQuota goes back to the default. */
  configure: { input: Configure; output: Configured };
  /** Change an agent's profile; it hears at its next step. An agent may change only a name, a description and instructions. */
  configure_agent: { input: ConfigureAgent; output: AgentDetail };
  /** Turn an app's tools off or on, or let it add projects. It holds at once. */
  configure_app: { input: ConfigureApp; output: App };
  /** Turn a channel on or off. */
  configure_channel: { input: ConfigureChannel; output: Channel };
  /** Change a connector; a field left out keeps its value. With a new URL or command, its keys are dropped. */
  configure_connector: { input: ConfigureConnector; output: ConnectorDetail };
  /** Set how many chats a machine runs at once, whether it runs agents, or drain it: new chats are then refused as `machine_draining`, and those that it has go on. All of it outlasts a restart. */
  configure_machine: { input: ConfigureMachine; output: MachineRow };
  /** Set an agent's two memory switches. What is said while learning is off is never learnt. */
  configure_memory: { input: ConfigureMemory; output: MemorySwitches };
  /** Override a model's context window or prices. A field left out keeps its value; null resets it. */
  configure_model: { input: ConfigureModel; output: ConfiguredModel };
  /** Choose the default model and the helper model. A field left out keeps its value; null resets it. */
  configure_models: { input: ConfigureModels; output: Choices };
  /** Rename a project, set what its new chats start with, save its worktree commands, or approve what its files ask to run. Null goes back to the default. */
  configure_project: { input: ConfigureProject; output: ProjectDetail };
  /** Change, pause or resume a routine. Times that pass while it is paused are not made up. */
  configure_routine: { input: ConfigureRoutine; output: RoutineRow };
  /** Rename a section, or move it. */
  configure_section: { input: ConfigureSection; output: AgentSection };
  /** One connector, with its entry, its tools and the names of its keys. */
  connector: { input: OneConnector; output: ConnectorDetail };
  /** What connectors' tools changed in the last 90 days, newest first. With `agent`, only its calls. */
  connector_activity: { input: ReadConnectorActivity; output: ConnectorActivity };
  /** What a connector signs in with. No token or private key is in it. */
  connector_credentials: { input: OneConnector; output: ConnectorCredentials };
  /** An install link for it, which carries its ID and address and no credential. */
  connector_link: { input: OneConnector; output: ConnectorLink };
  /** The public half of a connector's signing key, which is made if there is none. It is the agent's, if one is named, and else the one for the chats that no agent owns. */
  connector_public_key: { input: OneConnector; output: PublicKey };
  /** The connectors of a project, an agent or a chat, with those that apply everywhere, and how each stands. */
  connectors: { input: ListConnectors; output: ConnectorList };
  /** Make an agent, with its home folder and its chat. Without a name it takes its first project's, if that is free, or one that Lookout picks. */
  create_agent: { input: Profile; output: AgentDetail };
  /** Add a folder, a fresh clone or Scratch as a project. A folder inside a project's repository, or in another checkout or clone of it, gives that project. */
  create_project: { input: CreateProject; output: Project };
  /** Set up a prompt that runs on a schedule, or when a webhook arrives. A model can set up its own, but only the user a webhook; its secret is in this answer and never shown again. */
  create_routine: { input: CreateRoutine; output: RoutineRow };
  /** Add an empty section, after the others. */
  create_section: { input: CreateSection; output: AgentSection };
  /** Write a new skill's SKILL.md: for everywhere, in a project's folder, or in an agent's home. */
  create_skill: { input: CreateSkill; output: SkillText };
  /** Start a chat in a project and send it a prompt. It answers at once; follow it with `check`. */
  delegate: { input: Delegate; output: Delegated };
  /** Delete an agent, its conversation and its folder for good. The projects that it works on stay. */
  delete_agent: { input: OneAgent; output: Done };
  /** Remove a project and delete its chats. Its folder stays, and so does each worktree that holds work which is not merged or pushed. */
  delete_project: { input: OneProject; output: Released };
  /** Delete a routine and its record. Its own chat, if it has one, is archived. */
  delete_routine: { input: OneRoutine; output: Done };
  /** Remove a section. Its agents stay, in no section. */
  delete_section: { input: OneSection; output: Done };
  /** Delete one of Lookout's own skills, with the files beside it. Of a link, only the link goes. */
  delete_skill: { input: OneSkill; output: Done };
  /** Delete a chat and its transcript for good. The files that it worked on stay; its worktree goes only when all its work is committed, and merged or pushed. */
  delete_thread: { input: DeleteThread; output: Released };
  /** Whether files can be shown on the screen that the caller sits at. */
  desktop: { input: Input; output: Desktop };
  /** The browsers that are signed in, and the tokens, oldest first. */
  devices: { input: Input; output: DeviceList };
  /** End a held or stopped conversation. Its undelivered messages are dropped, and their senders told. */
  dismiss_conversation: { input: OneConversation; output: Exchange };
  /** Check this machine: its providers, git, disk, database and projects, and whether it takes new chats. */
  doctor: { input: Input; output: Checkup };
  /** A page of a chat's log, oldest first: the latest entries, or those before a given one. */
  entries: { input: ReadLog; output: Page };
  /** A whole chat as Markdown, or as JSON with every entry of its log. */
  export: { input: Export; output: Exported };
  /** Save an agent of any machine as one file, sealed with the account's key: its folder, memory, routines and chats, and the names of its secrets. It goes on working meanwhile. */
  export_agent: { input: ExportAgent; output: MovesExported };
  /** Read a file within a chat's folder. */
  file: { input: InFolder; output: FileContent };
  /** List a folder within a chat's folder. */
  files: { input: InFolder; output: Listing };
  /** The files in a chat's folder whose paths best match a few letters. */
  find_files: { input: FindFiles; output: Paths };
  /** Look for Ollama, LM Studio and llama.cpp at their usual ports on this machine. */
  find_local_servers: { input: Input; output: LocalServers };
  /** The files in a project's folder whose paths best match a few letters. */
  find_project_files: { input: FindProjectFiles; output: Paths };
  /** This machine's project for a repository: the one with that remote, else the one with that name. */
  find_repository: { input: FindRepository; output: Match };
  /** Finish a connector's sign-in with the address that the browser ended on, when the browser can't reach this host. */
  finish_sign_in: { input: FinishSignIn; output: SignInProgress };
  /** Every chat's state, last reply and error, in one read. Subagents are left out. */
  fleet: { input: ListChats; output: Fleet };
  /** Delete a memory's file. */
  forget_memory: { input: OneMemory; output: Done };
  /** Gmail's linked accounts, what it can and can't do, and how to set it up. */
  gmail: { input: Input; output: Gmail };
  /** Put chats in an agent's charge. It hears of each once it is at rest, and steers it from then on. */
  handoff: { input: Handoff; output: Handed };
  /** Run an agent on this machine from its file. The machine that had it keeps a read-only copy. Its secrets come from the account. */
  import_agent: { input: ImportAgent; output: Imported };
  /** The line to run on a server to add it to your machines. Its code works once, within 15 minutes. The server then prints a link and a number, and waits for the user's approval: see `open_add_link`. Without a control plane this is refused as `stands_alone`. */
  install_line: { input: AskInstallLine; output: InstallLine };
  /** Copy a plugin from its folder, or update the one of that name. If a check fails, nothing changes. */
  install_plugin: { input: FromFolder; output: Installed };
  /** Install or update a preset with npm, into the state folder, and add it. */
  install_runtime: { input: OneRuntime; output: AddedRuntime };
  /** Add this machine to your others, with a code from `install_line`. It keeps its agents, chats and secrets. Unless the code carries approval, it is then `waiting`, and joins once you approve. */
  join_plane: { input: JoinPlane; output: PlaneStatus };
  /** Take this machine out of the account, or withdraw its request to join. It keeps its own agents and chats. Its key changes, and so does the others'. */
  leave_plane: { input: LeavePlane; output: PlaneStatus };
  /** An agent's limits, fallback models and allowed models, and what it has spent today. */
  limits: { input: OneAgent; output: AgentLimits };
  /** Start a sign-in to a Google account. Open `url`, and follow it with `watch_sign_in_return`. */
  link_gmail: { input: LinkGmail; output: SignInStarted };
  /** Only you edit it: no agent, itself included, may change its profile or its routines. */
  lock_agent: { input: LockAgent; output: TeamControls };
  /** The cards that wait for a password, a one-time code or your leave to fill. */
  login_cards: { input: ListCards; output: CardList };
  /** An agent's site logins, by site and username. */
  logins: { input: OneAgent; output: LoginList };
  /** Your machines, with their load and limits. Any other call runs on one when you pass its name as `machine`. */
  machines: { input: Input; output: MachineList };
  /** Clear the unread mark on every chat of an agent. */
  mark_agent_read: { input: OneAgent; output: Done };
  /** Clear the unread mark of chats. */
  mark_read: { input: MarkRead; output: Done };
  /** Find a project's repository on another machine, by its remote or else its name, and clone it there if asked to. */
  match_project: { input: MatchProject; output: Match };
  /** For `lookout mcp`: the tools that its client may call. */
  mcp_tools: { input: FromClient; output: ToolList };
  /** What an agent or a project remembers, with the Everywhere memory: newest first, or by best match. */
  memories: { input: ListMemories; output: MemoryList };
  /** The memory's folders, and their files as they are stored. */
  memory_files: { input: Whose; output: MemoryFolders };
  /** Whether Lookout learns from an agent's chat, and whether the agent reads Everywhere memory. */
  memory_switches: { input: AgentsMemory; output: MemorySwitches };
  /** Merge a chat's branch into the project's current branch: a fast-forward if it can be, else a merge commit. A refusal leaves the checkout as it was. The worktree and its branch stay. */
  merge_worktree: { input: OneChat; output: Merged };
  /** Send a message from an agent or a chat, as the Steer tool does. People use `steer`. */
  message: { input: SendMessage; output: Sent };
  /** Every model, with its effort levels and how its plan stands. A provider that can't be listed shows its error. */
  models: { input: ListModels; output: ModelList };
  /** Move an agent to another machine, with its folder, memory, routines, chats and secrets. It takes no new work from now on, and finishes its turn first. This returns once the move has begun. */
  move_agent: { input: MoveAgent; output: MovePlan };
  /** What is half typed for a new chat in a project. */
  new_chat_draft: { input: NewChatDraft; output: Draft };
  /** Make another secret for a webhook routine. The one that it replaces keeps working for a day. */
  new_webhook_secret: { input: OneRoutine; output: RoutineRow };
  /** The latest notifications, newest first, with what became of each. */
  notifications: { input: ListNotifications; output: NotificationList };
  /** Bring a machine's join request up in the window, for the user to compare its number and approve it. It approves nothing. */
  open_add_link: { input: OpenAddLink; output: Shown };
  /** Push a chat's branch and open a pull request for it with `gh`. Without `gh`, the answer has the link that opens one. */
  open_pull_request: { input: OpenPullRequest; output: Proposed };
  /** Start a runtime's own sign-in on a terminal, unless it runs already; and set its size. */
  open_runtime_sign_in: { input: SizeSignIn; output: Done };
  /** Start your login shell in a chat's folder, unless one runs there already; and set its size. */
  open_terminal: { input: SizeTerminal; output: Done };
  /** Every operation; or one, with the JSON Schemas of its input and output. */
  operations: { input: ListOperations; output: OperationList };
  /** Pause an agent, or all of them. What it runs by itself stops, with its subagents, background commands and chats, and messages to it wait. Your own messages still run. */
  pause: { input: AgentOrAll; output: TeamControls };
  /** The bytes of an agent's photo. */
  photo: { input: OneAgent; output: Blob };
  /** Choose where one of your connectors runs: everywhere, or only in some projects and for some agents. */
  place_connector: { input: PlaceConnector; output: ConnectorDetail };
  /** How much would move with an agent, and what would stay behind. Refuses as `move_agent` would. */
  plan_move: { input: MoveAgent; output: MovePlan };
  /** This machine's link to the control plane, the machines on it, and those that ask to join. */
  plane: { input: Input; output: PlaneStatus };
  /** Your plugins, after the built-in Browser. */
  plugins: { input: Input; output: PluginList };
  /** What `add_connectors` would add. Nothing is stored or started. */
  preview_connectors: { input: PasteConnectors; output: ConnectorPreview };
  /** Check a plugin's folder, and say what installing it would bring. */
  preview_plugin: { input: FromFolder; output: Installed };
  /** A schedule in words, with its next times. Nothing is saved. */
  preview_schedule: { input: PreviewSchedule; output: SchedulePreview };
  /** Every project, or one, with what its worktree file and its hooks ask to run, and their `trust`. */
  projects: { input: ListProjects; output: ProjectList };
  /** The providers that are set up on this machine. */
  providers: { input: Input; output: ProviderList };
  /** Where this host is reached, from elsewhere and from this machine. */
  public_address: { input: Input; output: Addresses };
  /** Ask `gh` now for the state and checks of a chat's pull request, whoever opened it. */
  pull_request: { input: OneChat; output: Proposed };
  /** The public key that a browser subscribes to this machine's Web Push with. */
  push_key: { input: Input; output: PushKey };
  /** Push the project's current branch to the branch of its name on its remote. It never forces. */
  push_project: { input: OneProject; output: Pushed };
  /** Push a chat's branch to the project's remote, under the same name. It never forces. */
  push_worktree: { input: OneChat; output: Pushed };
  /** Have this machine reach the plane at another address, such as a tunnel's, or its new one. */
  reach_plane: { input: ReachPlane; output: PlaneStatus };
  /** Forget which accounts were spent, as after adding credit. The chats that wait try again now. */
  recheck_plans: { input: RecheckPlans; output: PlanUsage };
  /** The key that opens your exported agents when no machine of yours is left. It changes when a machine is removed, and when this one joins others. */
  recovery_key: { input: Input; output: RecoveryKey };
  /** Remove a channel, and its address from the vault. */
  remove_channel: { input: OneChannel; output: Done };
  /** Remove a connector, with its keys and its sign-in. */
  remove_connector: { input: OneConnector; output: Done };
  /** Forget a saved key, variable or secret. */
  remove_connector_key: { input: OneConnectorKey; output: ConnectorDetail };
  /** Forget the OAuth client. Linked accounts go on working until they are unlinked. */
  remove_gmail_client: { input: Input; output: Done };
  /** Forget a login. The browser may still be signed in to the site. */
  remove_login: { input: OneLogin; output: Done };
  /** Cut a machine off, and change the account key and with it the recovery key. Exports and join codes made before no longer work. The machine keeps what it has, and goes on alone. */
  remove_machine: { input: RemoveMachine; output: RemovedMachine };
  /** Remove one account; or a provider with its keys and overrides, and its models as the default or the helper. */
  remove_provider: { input: RemoveProvider; output: Done };
  /** Remove a runtime, and its models as the default or the helper. Its program and its sign-in stay. */
  remove_runtime: { input: OneRuntime; output: Done };
  /** Remove a secret. A command that is already running keeps its copy. */
  remove_secret: { input: OneSecret; output: SecretList };
  /** Tell a runtime's sign-in its new size. */
  resize_runtime_sign_in: { input: SizeSignIn; output: Done };
  /** Tell a chat's terminal its new size. */
  resize_terminal: { input: SizeTerminal; output: Done };
  /** Choose which version every machine keeps. It is refused if either has changed since you saw them. */
  resolve_sync_conflict: { input: ResolveConflict; output: SyncStatus };
  /** Restart the host at a safe point, with the environment that it has. Turns go on by themselves. */
  restart: { input: Restart; output: GoingDown };
  /** Put a chat's files back as they were before a turn. The conversation and git's commits stay, and the restore itself can be undone. */
  restore: { input: Restore; output: Restored };
  /** Lift one agent's own pause, or the pause of all. The turns that it stopped go on. */
  resume: { input: AgentOrAll; output: TeamControls };
  /** Let a held or stopped conversation go on, with its count of messages begun afresh. */
  resume_conversation: { input: OneConversation; output: Exchange };
  /** Go on with a run that failed or was stopped. Finished steps don't run again. */
  resume_workflow: { input: OneRun; output: WorkflowRun };
  /** Go on with a turn that failed, was stopped or is waiting, from where it got to. With `model` or `effort`, the chat keeps them. With neither, a parked turn tries now, and goes on waiting if no model of its list is open. */
  retry: { input: Retry; output: Retried };
  /** Show a file of a chat's folder in this machine's file manager, or open it. Programs are never run. */
  reveal: { input: Reveal; output: Done };
  /** Cut an app off at once, even in the middle of a call. The chats that it started go on. */
  revoke_app: { input: OneApp; output: Done };
  /** Sign a browser out, or end a token. Whatever it has open is closed at once. */
  revoke_device: { input: OneDevice; output: Done };
  /** Edit and resend from an earlier turn: it and all that followed leave the conversation. Its attachments go with the new message. Files stay as they are, unless `restore` is set. */
  rewind: { input: Rewind; output: Rewound };
  /** Replace a connector's signing key. Its server has to register the new one. */
  rotate_connector_key: { input: OneConnector; output: PublicKey };
  /** One routine, with what became of each of its latest times. */
  routine: { input: OneRoutine; output: RoutineDetail };
  /** The routines of an agent or a chat, oldest first; with neither, those of every machine. A model sees its own. */
  routines: { input: RoutineOwner; output: RoutineList };
  /** Your rules for every chat and agent. */
  rules: { input: Input; output: Rules };
  /** Run a routine now, even a paused one: its check, and then its prompt whatever the check said. */
  run_routine: { input: OneRoutine; output: Run };
  /** Start a run, and answer at once. A model that starts one is woken with its results. */
  run_workflow: { input: RunWorkflow; output: WorkflowRun };
  /** Whether an external runtime may have mail when it works for an agent. */
  runtime_mail: { input: OneAgent; output: RuntimeMail };
  /** The runtimes that are added, and the presets with whether each is installed. It starts none of them. */
  runtimes: { input: Input; output: RuntimeList };
  /** Whether an agent or a project has the sandbox on, and the network in it. */
  sandbox: { input: AgentOrProject; output: Sandbox };
  /** Have a connector sign in as its own client, pinned to the issuer that its server names now. */
  save_connector_client: { input: SaveClient; output: ConnectorCredentials };
  /** Keep what is half typed in a chat's message box. */
  save_draft: { input: SaveDraft; output: Done };
  /** Save a login for an agent, or replace the password of the one with that site and username. */
  save_login: { input: SaveLogin; output: Login };
  /** Remember something. Words that are already there are not saved twice. */
  save_memory: { input: SaveMemory; output: Memory };
  /** Keep what is half typed for a new chat in a project. */
  save_new_chat_draft: { input: SaveNewChatDraft; output: Draft };
  /** Replace your rules; chats hear at their next step. A clash with changes made since `base` is refused as `rules_conflict`, with the present text in `theirs`. */
  save_rules: { input: SaveRules; output: Rules };
  /** Replace the SKILL.md of one of Lookout's own skills. */
  save_skill: { input: SaveSkill; output: SkillText };
  /** Run a workflow on a schedule, or stop doing so. A time that passes while Lookout is off is not made up. */
  schedule_workflow: { input: ScheduleWorkflow; output: WorkflowRow };
  /** Search the titles, messages and replies of every chat, archived ones included. */
  search: { input: Search; output: Hits };
  /** The names of an agent's secrets. */
  secrets: { input: OneAgent; output: SecretList };
  /** The sections that agents are filed in, in order. */
  sections: { input: Input; output: SectionList };
  /** Send a test now, and say how each channel took it. */
  send_test_notification: { input: SendTest; output: TestOutcomes };
  /** Set how many chats and subagents one turn may start or steer before you are asked, on every machine. */
  set_allowance: { input: SetAllowance; output: TeamControls };
  /** Keep an agent to these models: its own chat, its subagents, and any chat that it starts. */
  set_allowed_models: { input: SetAllowedModels; output: AgentLimits };
  /** Let a login fill without asking, or have each fill ask. */
  set_auto_fill: { input: SetAutoFill; output: Login };
  /** Set how many chats run at once; the others wait in line. An agent may set it for its own projects. */
  set_capacity: { input: SetCapacity; output: MachineCapacity };
  /** Save an API key, a variable or a named secret for one connector, on this machine. It never shows again. */
  set_connector_key: { input: SetConnectorKey; output: ConnectorDetail };
  /** Save the OAuth client, of your own Google Cloud project, that accounts sign in with. */
  set_gmail_client: { input: SetGmailClient; output: Done };
  /** Whether the skills and global rules kept for Claude Code, Codex and in `~/.agents` are read. */
  set_harness_skills: { input: SetHarnesses; output: Done };
  /** Set what an agent may spend in a turn or a day, and how many turns it may start by itself in an hour. A field left out keeps its value; null removes that limit. */
  set_limits: { input: SetLimits; output: AgentLimits };
  /** Show a photo in place of an agent's character. It is cropped to a square. */
  set_photo: { input: SetPhoto; output: AgentRow };
  /** Turn all of a plugin's skills and connectors on or off. */
  set_plugin: { input: SetPlugin; output: Plugin };
  /** Name the HTTPS address that forwards to this host. The host then answers to it, and uses it in links. */
  set_public_address: { input: SetPublicAddress; output: Addresses };
  /** Let an external runtime have mail in an agent's chats, and in those that it starts. The runtime's training must be off too. */
  set_runtime_mail: { input: SetRuntimeMail; output: RuntimeMail };
  /** Let an external runtime have an agent's secrets, from its next turn. Its model can then read them. */
  set_runtime_secrets: { input: SetRuntimeSecrets; output: SecretList };
  /** Confine an agent's or a project's commands and file tools, from their next call. It is refused where no sandbox can be had. */
  set_sandbox: { input: SetSandbox; output: Sandbox };
  /** Add or replace a secret. That agent's commands get it as an environment variable; output shows `[secret:NAME]`. */
  set_secret: { input: SetSecret; output: SecretList };
  /** Turn a skill on or off: one of yours in every project, a project's or an agent's own only there. */
  set_skill: { input: SetSkill; output: Skill };
  /** Set the user's time zone. What was already spent keeps the day that it was entered under. */
  set_time_zone: { input: SetTimeZone; output: TimeZone };
  /** Say that training is off at an account's provider, so that its models may have mail; or that it isn't. A new key needs the word again. */
  set_training: { input: SetTraining; output: AccountTraining };
  /** Set how long this machine stays awake after the last turn, so that you can reply. */
  set_wakefulness: { input: SetWakefulness; output: Wakefulness };
  /** Stop the host. Turns in flight go on when it next starts, which a system service sees to at once. */
  shut_down: { input: ShutDown; output: GoingDown };
  /** Start a browser sign-in to a remote connector. Only now is Lookout named to its server's sign-in. */
  sign_in_connector: { input: SignInConnector; output: SignInStarted };
  /** Make a link that signs one browser in. It works once, within ten minutes. */
  sign_in_link: { input: NewLink; output: SignInLink };
  /** Forget a connector's browser sign-in, and have its server revoke it. */
  sign_out_connector: { input: OneConnector; output: SignedOut };
  /** A skill with the text of its SKILL.md. */
  skill: { input: OneSkill; output: SkillText };
  /** The skills that apply everywhere, and those of a project, an agent or a chat. One that can't be read has an `error`. */
  skills: { input: ListSkills; output: SkillList };
  /** Delete an agent's conversation for good and begin a fresh one. Its profile and its folder stay. */
  start_over: { input: OneAgent; output: AgentDetail };
  /** Run a control plane on this machine, or make one on your own NATS, and join it. On the machine that runs one, start it again; what is left out stays as it was. */
  start_plane: { input: StartPlane; output: PlaneStatus };
  /** The host at a glance: the models that can run now, plan usage, projects and chat counts. */
  status: { input: AskStatus; output: Status };
  /** Send a message to a chat. An idle chat starts a turn; a running one reads it at its next step. */
  steer: { input: Steer; output: Steered };
  /** Stop a chat's turn, its subagents and every command that it left running. Queued messages are kept. */
  stop: { input: OneChat; output: Stopped };
  /** Stop every turn of a conversation, in its agents' chats and in the chats that it started. Nothing more is sent in it unless it is resumed. */
  stop_conversation: { input: OneConversation; output: Exchange };
  /** Stop the control plane that this machine runs, until `start_plane`. It keeps what it stores, and each machine goes on with its own work. */
  stop_plane: { input: Input; output: PlaneStatus };
  /** Stop a run and its subagents. Its finished steps are kept. */
  stop_workflow: { input: OneRun; output: WorkflowRun };
  /** Send notifications to the signed-in device that calls this, until it is revoked. */
  subscribe_push: { input: SubscribePush; output: Channel };
  /** Turn a connector on or off. Its tools join or leave a chat at its next request. */
  switch_connector: { input: SwitchConnector; output: ConnectorDetail };
  /** Turn one tool on or off, for all or for one agent. While it is off, Lookout sends its server no call of it. */
  switch_connector_tool: { input: SwitchConnectorTool; output: ConnectorDetail };
  /** Sync memory, rules, connectors, sign-ins, skill switches and the plugin list with your other machines. */
  sync_now: { input: Input; output: SyncStatus };
  /** When this machine last synced with the rest, and what waits for your choice. */
  sync_status: { input: Input; output: SyncStatus };
  /** A subagent's state, and the end of its transcript. */
  task_transcript: { input: ReadTask; output: TaskTranscript };
  /** The subagents of a chat, of an agent, or of every machine. */
  tasks: { input: ListTasks; output: TaskList };
  /** Which agents are paused or locked, and the allowance of a turn. */
  team_controls: { input: Input; output: TeamControls };
  /** Run a check as a routine would, and say what it found. Nothing is saved, and no prompt runs. */
  test_check: { input: TryCheck; output: TriedCheck };
  /** Connect to it now. The answer's `state` says how that went. */
  test_connector: { input: OneConnector; output: ConnectorDetail };
  /** The user's time zone, which decides where a day begins. */
  time_zone: { input: Input; output: TimeZone };
  /** Make a bearer token that acts as you over HTTP. It is shown once. */
  token: { input: NewToken; output: Token };
  /** Which accounts' providers may train on what they are sent, and so get no mail. */
  training: { input: AskTraining; output: TrainingList };
  /** Let a connector from a project's or an agent's file run on this machine, until its entry changes. */
  trust_connector: { input: TrustConnector; output: ConnectorDetail };
  /** Send keystrokes to a runtime's sign-in. */
  type_in_runtime_sign_in: { input: TypeInSignIn; output: Done };
  /** Send keystrokes to a chat's terminal. */
  type_in_terminal: { input: TypeInTerminal; output: Done };
  /** Remove a plugin, with its skills, its connectors and their keys. The folder that it came from stays. */
  uninstall_plugin: { input: OnePlugin; output: Done };
  /** Withdraw Lookout's access to an account at Google, and forget the account. */
  unlink_gmail: { input: UnlinkGmail; output: Unlinked };
  /** Take back a queued message, or have it read now. */
  unqueue: { input: Unqueue; output: Done };
  /** Fetch the branch that the project's checkout tracks, and merge it. A refusal leaves the checkout as it was. */
  update_project: { input: OneProject; output: Merged };
  /** What each provider's plan has left, when it resets, and when it runs out if use goes on as in the past two hours. Read it before you start a batch of chats on one provider. */
  usage: { input: Input; output: PlanUsage };
  /** This machine's tokens, turns and dollars over the last days, in all and for each day or group. */
  usage_local: { input: AskUsage; output: LocalUsage };
  /** Make `machine` the one that your later MCP calls run on when they name none. Leave it out to go back to the one that you are connected to. A chat or an agent is still found wherever it is. */
  use_machine: { input: Input; output: MachineRow };
  /** What this machine has sent that the others have not yet taken. It is kept until they do. */
  waiting_mail: { input: Input; output: WaitingMail };
  /** Whether the host keeps this machine from sleeping, and for how long after the last turn. */
  wakefulness: { input: Input; output: Wakefulness };
  /** Where each step of a run stands, with the results so far. */
  workflow_run: { input: OneRun; output: WorkflowRun };
  /** A project's workflows, each with its schedule and its latest runs. A broken file is listed with its error. */
  workflows: { input: ListWorkflows; output: WorkflowList };
  /** The git worktrees that Lookout made for a project's chats. */
  worktrees: { input: ListWorktrees; output: WorktreeList };
};

export type Watches = {
  /** An agent's `.lookout-agent` file, a piece at a time. `GET /agent-file/<agent>` downloads it. */
  agent_file: { input: OneAgent; output: FilePiece };
  /** For `lookout mcp`: one tool call, with its progress. It can do no more than the caller could directly. */
  mcp_call: { input: RelayCall; output: Relayed };
  /** Each request that `open_add_link` asks to have shown. */
  watch_add_links: { input: Input; output: RequestToShow };
  /** A chat as it stands, then each change. Pass `after` to go on with no gap and no repeat. */
  watch_chat: { input: WatchChat; output: ChatUpdate };
  /** A chat's checkpoints, and again whenever they change. */
  watch_checkpoints: { input: OneChat; output: CheckpointList };
  /** An agent's latest move, to its end. Give the agent's id, and the move's `source` as `machine`. */
  watch_move: { input: OneAgent; output: MoveState };
  /** What a runtime's sign-in has printed, then the rest as it comes. */
  watch_runtime_sign_in: { input: OneRuntime; output: TerminalUpdate };
  /** Every machine's agents, sections, projects and their chats as they stand, then whatever changes. */
  watch_sidebar: { input: Input; output: SidebarUpdate };
  /** Follow a connector's sign-in until it ends. */
  watch_sign_in_return: { input: OneSignIn; output: SignInProgress };
  /** What a chat's terminal has printed, then the rest as it comes. A watcher that falls behind skips ahead. */
  watch_terminal: { input: OneChat; output: TerminalUpdate };
  /** A run's progress: now, and again at each change. */
  watch_workflow: { input: OneRun; output: WorkflowRun };
};
