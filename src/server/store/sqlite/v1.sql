CREATE TABLE games (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    created_ms  INTEGER NOT NULL,
    listed      INTEGER NOT NULL,
    tournament  INTEGER,
    -- These four are derived from the log, for queries.
    status      TEXT NOT NULL,
    engine_turn INTEGER NOT NULL,
    flag_ms     INTEGER,
    standing    TEXT NOT NULL,
    setup       TEXT NOT NULL
) STRICT;
CREATE INDEX games_by_status ON games (status, listed, key);
CREATE INDEX listed_games ON games (key) WHERE listed;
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

-- Registered bots, and the levels of the engine that have played one, which have no token.
CREATE TABLE bots (
    name          TEXT PRIMARY KEY,
    token         BLOB UNIQUE,
    mean          REAL NOT NULL,
    deviation     REAL NOT NULL,
    games         INTEGER NOT NULL,
    seen_ms       INTEGER,
    seen_clock_ms INTEGER
) STRICT;

-- The games that have started and are not yet counted.
CREATE TABLE bot_games (
    game             INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    bot              TEXT NOT NULL REFERENCES bots,
    -- The game's last sequence when the bot last sent an illegal move, and how many it sent at that sequence.
    illegal_sequence INTEGER NOT NULL DEFAULT 0,
    illegal_moves    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (game, bot)
) STRICT, WITHOUT ROWID;
CREATE INDEX bot_games_by_bot ON bot_games (bot, game);

CREATE TABLE tournaments (
    key              INTEGER PRIMARY KEY AUTOINCREMENT,
    id               TEXT NOT NULL UNIQUE,
    -- The rest is derived from the setup and the log, for queries.
    name             TEXT NOT NULL,
    created_ms       INTEGER NOT NULL,
    forbids_analysis INTEGER NOT NULL,
    active           INTEGER NOT NULL,
    progress         TEXT NOT NULL
) STRICT;
CREATE INDEX active_tournaments ON tournaments (key) WHERE active;

-- Apart, because a setup may hold megabytes of openings, and the row above is rewritten for every game.
CREATE TABLE tournament_setups (
    tournament INTEGER PRIMARY KEY REFERENCES tournaments ON DELETE CASCADE,
    setup      TEXT NOT NULL
) STRICT;

CREATE TABLE tournament_entries (
    tournament INTEGER NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    sequence   INTEGER NOT NULL,
    at_ms      INTEGER NOT NULL,
    action     TEXT NOT NULL,
    PRIMARY KEY (tournament, sequence)
) STRICT, WITHOUT ROWID;
