-- Format 1. Times are milliseconds since 1970.
PRAGMA application_id = 1819240291;
PRAGMA user_version = 1;

-- One row for each thread or commit to look at, however many events asked for it.
CREATE TABLE jobs (
    key TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    events INTEGER NOT NULL DEFAULT 1,
    accepted INTEGER NOT NULL,
    due INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX jobs_by_time ON jobs (due);

-- What the bot has done on each thread.
CREATE TABLE threads (
    key TEXT PRIMARY KEY,
    cause TEXT,
    sent INTEGER,
    commented INTEGER NOT NULL
) STRICT;
CREATE INDEX threads_by_time ON threads (sent);

-- The first start, the end of a rate limit, and each project's last poll.
CREATE TABLE times (
    name TEXT PRIMARY KEY,
    time INTEGER NOT NULL
) STRICT;
