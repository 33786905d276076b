import {
  ENDING_BY_RECORD,
  INDEX_BY_RECORD,
  POLICY_BY_NAME,
  PRESENTATION_BY_NAME,
  ROLE_BY_RECORD,
} from './format-1.ts'

const PLANES = `planes (
    frame INTEGER NOT NULL REFERENCES frames,
    channel INTEGER NOT NULL,
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    checksum INTEGER,
    PRIMARY KEY (frame, channel)
  ) STRICT, WITHOUT ROWID`

/**
 * The schema, as numbered steps: a database at `user_version` N has had the first N applied.
 * A released step is never edited. Columns are named as the fields of records.ts.
 */
export const migrations: readonly string[] = [
  `
  CREATE TABLE changes (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, row INTEGER NOT NULL) STRICT;

  CREATE TABLE experiment (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    sample TEXT
  ) STRICT;

  CREATE TABLE identity (id TEXT NOT NULL) STRICT;
  INSERT INTO identity VALUES (lower(hex(randomblob(16))));

  CREATE TABLE traceCursors (recorder TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE labs (
    id INTEGER PRIMARY KEY,
    content TEXT NOT NULL UNIQUE
  ) STRICT;

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    workflow TEXT NOT NULL,
    version INTEGER NOT NULL,
    title TEXT NOT NULL,
    input TEXT,
    folder TEXT NOT NULL,
    status TEXT NOT NULL,
    result TEXT,
    error TEXT,
    failedCall INTEGER REFERENCES calls,
    failedChild INTEGER REFERENCES runs,
    parent INTEGER REFERENCES runs,
    branchedFrom INTEGER REFERENCES checkpoints,
    lab INTEGER NOT NULL REFERENCES labs,
    lastLab INTEGER NOT NULL REFERENCES labs,
    simulated INTEGER NOT NULL,
    conversational INTEGER NOT NULL,
    usage TEXT,
    turn INTEGER,
    createdAt INTEGER NOT NULL,
    updatedAt INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX runsByParent ON runs (parent) WHERE parent IS NOT NULL;
  CREATE INDEX runsInQueue ON runs (turn) WHERE turn IS NOT NULL;

  CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    state TEXT,
    version INTEGER NOT NULL,
    label TEXT,
    progress REAL,
    name TEXT,
    parameters TEXT NOT NULL,
    timeLeft TEXT,
    UNIQUE (run, step)
  ) STRICT;

  CREATE TABLE remarks (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX remarksByRun ON remarks (run, step);

  CREATE TABLE boardWrites (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    board INTEGER NOT NULL REFERENCES runs,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    value TEXT NOT NULL,
    author TEXT NOT NULL,
    UNIQUE (board, key, version)
  ) STRICT;
  CREATE INDEX boardWritesByRun ON boardWrites (run, step);

  CREATE TABLE effects (
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    key TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (run, step, key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX messagesByRun ON messages (run, step);
  CREATE INDEX messagesWithFrames ON messages (run, step)
    WHERE json_array_length(body, '$.frames') > 0;

  CREATE TABLE modelCalls (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    startedAt INTEGER NOT NULL,
    endedAt INTEGER NOT NULL,
    usage TEXT,
    cost REAL,
    estimated INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    error TEXT
  ) STRICT;
  CREATE INDEX modelCallsByRun ON modelCalls (run, step);

  CREATE TABLE captions (
    frame INTEGER PRIMARY KEY REFERENCES frames,
    model TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;

  CREATE TABLE cachedReplies (
    digest TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    expiresAt INTEGER NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX cachedRepliesByExpiry ON cachedReplies (expiresAt);

  CREATE TABLE inbox (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    text TEXT NOT NULL,
    frames TEXT NOT NULL,
    delivered INTEGER NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX inboxByRun ON inbox (run, delivered);

  CREATE TABLE remoteTasks (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    caller TEXT NOT NULL,
    taskId TEXT NOT NULL UNIQUE,
    contextId TEXT NOT NULL,
    messageId TEXT NOT NULL,
    UNIQUE (caller, messageId)
  ) STRICT;

  CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    key TEXT NOT NULL,
    tool TEXT NOT NULL,
    effect TEXT NOT NULL,
    askedBy TEXT NOT NULL,
    asked TEXT,
    sent TEXT,
    edited INTEGER NOT NULL,
    summary TEXT NOT NULL,
    moves TEXT NOT NULL,
    instruments TEXT NOT NULL,
    authority TEXT,
    needsResult INTEGER NOT NULL,
    status TEXT NOT NULL,
    spoiled INTEGER NOT NULL,
    result TEXT,
    reason TEXT,
    frames TEXT NOT NULL,
    startedAt INTEGER,
    endedAt INTEGER
  ) STRICT;
  CREATE INDEX callsByPosition ON calls (run, step, key);
  CREATE INDEX callsUnfinished ON calls (run) WHERE endedAt IS NULL;

  CREATE TABLE questions (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    body TEXT NOT NULL,
    call INTEGER REFERENCES calls,
    status TEXT NOT NULL,
    answer TEXT,
    answeredAt INTEGER,
    spent INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX questionsByKey ON questions (run, key);
  CREATE INDEX questionsOpen ON questions (id) WHERE status = 'open';

  CREATE TABLE grants (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    term TEXT NOT NULL,
    used INTEGER NOT NULL,
    retaken INTEGER NOT NULL,
    lapsed INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX grantsByRun ON grants (run);

  CREATE TABLE spending (
    run INTEGER PRIMARY KEY REFERENCES runs,
    acquisitions INTEGER NOT NULL,
    exposureMs REAL NOT NULL
  ) STRICT;

  CREATE TABLE positions (
    run INTEGER NOT NULL REFERENCES runs,
    parameter TEXT NOT NULL,
    origin ANY NOT NULL,
    latest ANY,
    PRIMARY KEY (run, parameter)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE measurements (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    series TEXT NOT NULL,
    position TEXT NOT NULL,
    "values" TEXT NOT NULL,
    frame INTEGER REFERENCES frames,
    mark TEXT
  ) STRICT;
  CREATE INDEX measurementsByRun ON measurements (run, step);

  CREATE TABLE frames (
    id INTEGER PRIMARY KEY,
    run INTEGER REFERENCES runs,
    step INTEGER,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    geometry TEXT,
    dtype TEXT NOT NULL,
    channels TEXT NOT NULL,
    source TEXT NOT NULL,
    settings TEXT NOT NULL,
    parameters TEXT NOT NULL,
    labels TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX framesByRun ON frames (run, step);

  -- No foreign key: a frame's pixels are committed before its row is.
  CREATE TABLE pixels (
    frame INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (frame, channel, offset)
  ) STRICT;
  `,
  `
  ALTER TABLE frames ADD COLUMN ages TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE frames ADD COLUMN units TEXT NOT NULL DEFAULT '{}';

  ALTER TABLE frames ADD COLUMN role TEXT NOT NULL DEFAULT 'data';
  ALTER TABLE frames ADD COLUMN "index" TEXT NOT NULL DEFAULT '{}';
  UPDATE frames SET role = ${ROLE_BY_RECORD}, "index" = ${INDEX_BY_RECORD};
  CREATE INDEX framesByIndex ON frames (run, role, "index");

  -- upgrade.ts moves the pixels into files.
  DROP TABLE pixels;
  CREATE TABLE ${PLANES};

  ALTER TABLE runs ADD COLUMN policy TEXT NOT NULL DEFAULT '{}';
  UPDATE runs SET policy = ${POLICY_BY_NAME};
  ALTER TABLE runs DROP COLUMN conversational;

  ALTER TABLE runs ADD COLUMN presentation TEXT NOT NULL DEFAULT '{}';
  UPDATE runs SET presentation = ${PRESENTATION_BY_NAME};

  ALTER TABLE runs ADD COLUMN ending TEXT;
  UPDATE runs SET ending = ${ENDING_BY_RECORD};

  CREATE TABLE safeStateChanges (
    run INTEGER NOT NULL REFERENCES runs,
    parameter TEXT NOT NULL,
    was ANY,
    PRIMARY KEY (run, parameter)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE destinations (
    run INTEGER PRIMARY KEY REFERENCES runs,
    folder TEXT NOT NULL,
    format TEXT,
    begun INTEGER NOT NULL DEFAULT 0,
    savedEnd INTEGER,
    problem TEXT,
    closed INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX destinationsOpen ON destinations (run) WHERE NOT closed;

  CREATE TABLE spectrumAxes (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    bytes BLOB NOT NULL
  ) STRICT;

  CREATE TABLE spectra (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    source TEXT NOT NULL,
    unit TEXT NOT NULL,
    dtype TEXT NOT NULL,
    length INTEGER NOT NULL,
    axisId INTEGER REFERENCES spectrumAxes,
    at INTEGER NOT NULL,
    bytes BLOB NOT NULL
  ) STRICT;
  CREATE INDEX spectraByRun ON spectra (run, step);
  `,
]

/**
 * For each step, what makes a file that lacks it read as if it had it. An export then takes a file
 * of any age as it is, even from a disk that is read-only.
 */
export const standIns: readonly string[] = [
  '',
  `
  CREATE TEMP TABLE ${PLANES};
  CREATE TEMP VIEW frames AS
    SELECT *, '{}' AS ages, '{}' AS units, ${ROLE_BY_RECORD} AS role, ${INDEX_BY_RECORD} AS "index"
    FROM main.frames;
  CREATE TEMP VIEW runs AS
    SELECT *, ${POLICY_BY_NAME} AS policy, ${PRESENTATION_BY_NAME} AS presentation,
      ${ENDING_BY_RECORD} AS ending FROM main.runs;
  CREATE TEMP VIEW spectra AS SELECT 0 AS id, 0 AS run, 0 AS step WHERE false;
  `,
]
