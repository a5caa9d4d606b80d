"""The journal's format: an ordered list of named steps. Its version is the number of steps applied.

A step that has been released is never edited; a change is a new step at the end.
"""

MIGRATIONS: tuple[tuple[str, tuple[str, ...]], ...] = (
    (
        "create the journal",
        (
            # The truth: append-only, and hash-chained within each run. With a rowid, since without one SQLite
            # gives a whole further page to each row of over 1 kB.
            """CREATE TABLE events (
                run INTEGER NOT NULL, seq INTEGER NOT NULL, time INTEGER NOT NULL, kind TEXT NOT NULL,
                path TEXT NOT NULL, data TEXT NOT NULL, hash BLOB NOT NULL, UNIQUE (run, seq)
            )""",
            "CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, data BLOB NOT NULL)",
            # Derived from the events, for listing and finding runs.
            """CREATE TABLE runs (
                number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, workflow TEXT NOT NULL,
                parent TEXT, line TEXT NOT NULL, status TEXT NOT NULL, started REAL NOT NULL, updated REAL NOT NULL,
                questions INTEGER NOT NULL DEFAULT 0, usage TEXT NOT NULL, seal TEXT, nodes TEXT NOT NULL
            )""",
            "CREATE INDEX runs_of_workflow ON runs (workflow, number)",
            "CREATE INDEX runs_of_line ON runs (line)",
            "CREATE INDEX open_runs ON runs (number) WHERE status = 'running' OR questions > 0",
            # The irreversible effects of each line of reruns. They outlive the pruning of the run that made them.
            """CREATE TABLE acts (
                line TEXT NOT NULL, node TEXT NOT NULL, run TEXT NOT NULL, path TEXT NOT NULL, key TEXT NOT NULL,
                PRIMARY KEY (line, node, run, path, key)
            ) WITHOUT ROWID""",
            "CREATE INDEX acts_by_key ON acts (line, node, key)",
            """CREATE TABLE marks (
                workflow TEXT NOT NULL, node TEXT NOT NULL, key TEXT NOT NULL, line TEXT NOT NULL,
                handled INTEGER NOT NULL, PRIMARY KEY (workflow, node, key)
            ) WITHOUT ROWID""",
            # Answers and cancellations on their way to the process that owns the run.
            "CREATE TABLE inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, message TEXT NOT NULL)",
            # Blobs that a live run has stored but may not have referred to yet, which pruning must leave.
            "CREATE TABLE holds (run INTEGER NOT NULL, hashes TEXT NOT NULL)",
            # Each time that a trigger was due. `inputs` comes last, since it is large and seldom read.
            """CREATE TABLE slots (
                number INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT NOT NULL, workflow TEXT NOT NULL,
                kind TEXT NOT NULL, trigger TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL,
                overlap TEXT NOT NULL, state TEXT NOT NULL, about TEXT, reason TEXT, run TEXT,
                crashes INTEGER NOT NULL DEFAULT 0, progress INTEGER NOT NULL DEFAULT 0, paused REAL, causes TEXT,
                inputs TEXT, UNIQUE (file, trigger, key)
            )""",
            "CREATE INDEX open_slots ON slots (number) WHERE state IN ('queued', 'started')",
            "CREATE INDEX slots_of_run ON slots (run)",
            "CREATE INDEX rollbacks ON events (time) WHERE kind = 'rollback_finished'",
            # How far each trigger has got, which is what keeps a slot from firing again once its row is pruned.
            """CREATE TABLE cursors (
                file TEXT NOT NULL, trigger TEXT NOT NULL, time REAL, PRIMARY KEY (file, trigger)
            ) WITHOUT ROWID""",
            """CREATE TABLE watched (
                file TEXT NOT NULL, trigger TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL,
                digest TEXT NOT NULL, PRIMARY KEY (file, trigger, path)
            ) WITHOUT ROWID""",
            # The sources of each workflow with triggers, as they last were without a mistake.
            "CREATE TABLE last_good (file TEXT PRIMARY KEY, sources TEXT NOT NULL)",
            # What people have been told of, or are about to be. Those to send have a time at which they are `due`.
            """CREATE TABLE notices (
                topic TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL, due REAL,
                tries INTEGER NOT NULL DEFAULT 0, message TEXT, PRIMARY KEY (topic, key)
            )""",
            "CREATE INDEX due_notices ON notices (due) WHERE due NOT NULL",
            # What `stats` has summed from a run's events, as of the run's `updated`. Derived, and filled on demand.
            """CREATE TABLE tallies (
                kind TEXT NOT NULL, run INTEGER NOT NULL, updated REAL NOT NULL, data TEXT NOT NULL, UNIQUE (run, kind)
            )""",
            # Each text that a template has had in the editor. Runs record the text that they used by themselves.
            """CREATE TABLE edits (
                number INTEGER PRIMARY KEY, template TEXT NOT NULL, time REAL NOT NULL, user TEXT,
                comment TEXT NOT NULL, text TEXT NOT NULL
            )""",
            "CREATE INDEX edits_of_template ON edits (template, number)",
            "CREATE INDEX late_sources ON events (run) WHERE kind = 'source'",
        ),
    ),
)
