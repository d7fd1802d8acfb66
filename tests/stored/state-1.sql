-- A server's state file of format 1, as SQL.
PRAGMA application_id = 1819240291;
PRAGMA user_version = 1;
CREATE TABLE jobs (
    key TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    events INTEGER NOT NULL DEFAULT 1,
    accepted INTEGER NOT NULL,
    due INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX jobs_by_time ON jobs (due);
CREATE TABLE threads (
    key TEXT PRIMARY KEY,
    cause TEXT,
    sent INTEGER,
    commented INTEGER NOT NULL
) STRICT;
CREATE INDEX threads_by_time ON threads (sent);
CREATE TABLE times (
    name TEXT PRIMARY KEY,
    time INTEGER NOT NULL
) STRICT;
INSERT INTO jobs VALUES ('vision/trainer#2', '{"thread":{"project":"vision/trainer","sort":"issue","number":2}}', 2, 3000, 3000, 0);
INSERT INTO jobs VALUES ('vision/trainer!4@0a1b2c3', '{"commit":{"project":"vision/trainer","sha":"0a1b2c3","request":4}}', 1, 3000, 4000, 1);
INSERT INTO threads VALUES ('vision/trainer#1', 'driver.too-old', 2000, 1);
INSERT INTO times VALUES ('start', 1000), ('poll vision/trainer', 5000);
