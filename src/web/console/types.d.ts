// What the queue manager answers, as openapi.json describes it, and what the modules hand each other.

type Child = Node | string | false | null | undefined;
type Query = Record<string, string>;
type Family = "queue" | "topic" | "subscription" | "channel";
type Column<Row> = { title: string; cell: (row: Row) => Child; class?: string; head?: Child; sort?: string };
/** A piece of a page. `load` brings it up to date, and `leave` ends what it has under way. */
type Part = { element: HTMLElement; load: () => Promise<unknown>; leave?: () => void };
type Page = Part & { title: string };
type Frame = { session: Session; refresh: () => Promise<void> };

type Session = {
  user: string;
  qmgr: string;
  administrator: boolean;
  rights: string[];
  may_create: Record<Family, boolean>;
  dead_letter_queue: string;
  definitions: number;
  stamp: string;
  jobs: Job[];
};
type Listed<Item> = { items: Item[]; matching?: number; more?: boolean; hidden?: boolean };
type Pair = { persistent: number; non_persistent: number };
type Depths = Pair & { lost_by_crash: number; lost_by_clean_stop: number };
/** Only a local queue has the members after `target`. */
type Queue = Depths & {
  name: string;
  type: string;
  description: string;
  default_persistent: boolean;
  target: string;
  transmission: boolean;
  max_depth: number;
  oldest_seconds: number | null;
  puts: number;
  gets: number;
  readers: number;
  writers: number;
  uncommitted: number;
};
type Survey = {
  totals: Depths & { dead_letters: number | null };
  hidden: boolean;
  matching: number;
  queues: Queue[];
};
type Channel = {
  name: string;
  type: string;
  description: string;
  state: string;
  cause: string;
  next_try_seconds: number | null;
  running: number;
  in_doubt: boolean;
  messages: number;
  connection_name: string;
  transmission_queue: string;
  waiting: number | null;
  may_control: boolean;
};
type ChannelInstance = {
  address: string;
  partner: string;
  user: string;
  cipher: string;
  started_ms: number;
  conversations: number;
  messages: number;
};
type Topic = {
  name: string;
  description: string;
  topic_string: string;
  default_persistent?: boolean;
  why?: string;
};
type Subscriber = {
  name: string;
  topic_string: string;
  topic: string;
  destination: string;
  destination_qmgr: string;
  durable: boolean;
  connected: boolean;
  publications: number;
  last_seconds: number | null;
  waiting: number | null;
};
type Connection = {
  id: string;
  application: string;
  user: string;
  channel: string;
  address: string;
  process: number;
  internal: boolean;
  uncommitted: number;
  work_seconds: number | null;
  handle_count: number;
  handles: { name: string; is_queue: boolean; uses: string[]; waiting: boolean }[];
};

type Value = string | number | (string | number)[];
/** What the user may not display is absent. */
type Defined<Status = unknown> = {
  name: string;
  noun: string;
  subtype: string;
  rights: string[];
  attributes?: Record<string, Value>;
  status?: Status;
};
type QueueDetail = Defined<Queue> & {
  takes_puts: boolean;
  users?: Connection[];
  user_count?: number;
  channels?: Channel[];
  in_doubt?: { transactions: number; puts: number; gets: number };
};
type ChannelDetail = Defined<Channel> & {
  instances?: ChannelInstance[];
  instance_count?: number;
  messages_in_doubt?: number;
};
type Attribute = {
  name: string;
  type: string;
  words: string[];
  only_words: boolean;
  takes: string;
  default: Value;
  required: boolean;
  secret: boolean;
  acted_on: boolean;
};
type Kind = { noun: string; subtype: string; name_takes: string; attributes: Attribute[] };
type Forecast = {
  line: number;
  problem?: string;
  warnings?: string[];
  destructive?: boolean;
  drops_retained?: boolean;
  drops?: Pair & { queue: string };
  untouched_put?: { persistent: boolean; why: string; refusal: string };
  other_ways: string[];
};
type CommandResult = { line: number; reason: number; output: string; cut: boolean };

type Reason = { reason: number; reason_name: string; why: string };
type Chosen = { token: string; id: string };
type Message = Chosen & {
  persistent: boolean;
  why: string;
  put_time: string;
  put_by: string;
  application: string;
  format: string;
  ccsid: number;
  length: number;
  cut: boolean;
  in_group: boolean;
  segment: boolean;
  text?: string;
  hex?: string;
  dead_letter?: Reason & { queue: string; qmgr: string };
  destination?: { queue: string; qmgr: string };
  delayed?: { due_ms: number; queue: string; qmgr: string; topic: string };
};
type WholeMessage = Message & {
  ebcdic?: string;
  descriptor: Record<string, string | number>;
  properties: { name: string; value: string }[];
};
type Where = Record<string, string | number | boolean>;
type Scope = { chosen?: Chosen[]; where?: Where; apart?: boolean };
type Order = Scope & {
  action: string;
  after?: string[];
  skip?: number;
  limit?: number;
  keep?: boolean;
  counted?: string;
  to?: string;
};
type Job = {
  id: string;
  action: string;
  queue: string;
  state: string;
  depth: number;
  looked_at: number;
  count: number;
  persistent: number;
  gone: number;
  refused: number;
  groups: number;
  problem: string;
  reason: number;
  incomplete_groups: number;
  reasons: (Reason & { count: number; persistent: number })[];
  messages: Message[];
};

type Step = {
  qmgr: string;
  learnt?: boolean;
  type: string;
  name: string;
  defpsist: string;
  decides: boolean;
  role?: string;
  channel?: string;
};
type Fate = { persistent: boolean | null; refused: boolean; message?: string };
type Way = {
  path: Step[];
  outcome: string;
  message?: string;
  expiry_cap?: { tenths: number; name: string };
  stream?: Way & { strmqos: string; persistent: boolean | null };
  subscriptions?: (Way & { name: string })[];
};
type Explanation = Way & { results: Record<string, Fate> };
type Finding = {
  rule: string;
  severity: string;
  object: string;
  type: string;
  message: string;
  fix?: string;
};
type Audit = {
  findings: Finding[];
  not_checked: Finding[];
  summary: { errors: number; warnings: number; infos: number };
};

type TrendPoint = { age_seconds: number; depth: Pair; puts: Pair; gets: Pair };
type Change = {
  number: number;
  time: string;
  user: string;
  origin: string;
  from: string;
  command: string;
  action: string;
  type: string;
  name: string;
  values: { attribute: string; before: string | null; after: string | null }[];
  dropped: number;
  dropped_persistent: number | null;
};
type LogEntry = { time: string; id: string; text: string };
type Instance = {
  name: string;
  address: string;
  role: string;
  state: string;
  in_sync: boolean;
  backlog_bytes: number | null;
};
type Group = {
  active: string;
  in_sync: number;
  majority: number;
  term: number;
  elections: number;
  instances: Instance[];
};
type Member = {
  name: string;
  channel: string;
  address: string;
  own: boolean;
  repository: boolean;
  suspended: boolean;
  weight: number;
  state: string;
  cause: string;
  waiting: number;
};
type QueueInstance = { name: string; member: string; persistent: boolean; takes_puts: boolean };
type Cluster = {
  name: string;
  repository: boolean;
  in_touch: boolean;
  members: Member[];
  instances: QueueInstance[];
};
type Transaction = {
  number: string;
  user: string;
  application: string;
  in_doubt_seconds: number;
  queues: { name: string; puts: number; gets: number; non_persistent: number }[];
};
