CREATE TABLE games (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    -- These four are derived from the log, for queries.
    status      TEXT NOT NULL,
    engine_turn INTEGER NOT NULL,
    flag_ms     INTEGER,
    standing    TEXT NOT NULL,
    setup       TEXT NOT NULL
) STRICT;
CREATE INDEX games_by_status ON games (status, key);
CREATE INDEX games_by_engine_turn ON games (key) WHERE engine_turn;
CREATE INDEX games_by_flag ON games (flag_ms) WHERE flag_ms IS NOT NULL;

CREATE TABLE entries (
    game     INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    ply      INTEGER NOT NULL,
    at_ms    INTEGER NOT NULL,
    clock_ms INTEGER,
    action   TEXT NOT NULL,
    PRIMARY KEY (game, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE labels (
    game  INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    name  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (game, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX labels_by_value ON labels (name, value, game);

CREATE TABLE join_codes (
    game   INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    player INTEGER NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    PRIMARY KEY (game, player)
) STRICT, WITHOUT ROWID;

-- One row: when a server last said that it was alive, and what the play clock read then.
CREATE TABLE play_clock (
    beat_ms  INTEGER NOT NULL,
    clock_ms INTEGER NOT NULL
) STRICT;
INSERT INTO play_clock VALUES (0, 0);
