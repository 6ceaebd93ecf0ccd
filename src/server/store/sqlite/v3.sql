-- An entry's action may have "credit_ms" beside it, and may abort its game or free a seat. A tournament's log may hold
-- corrections.

-- After an outage, the play clock stands still for this much longer than `beat_ms`.
ALTER TABLE play_clock ADD COLUMN pause_ms INTEGER NOT NULL DEFAULT 0;

-- The unfinished games, with the caller against whose share each counts. Games from earlier formats are not in it.
CREATE TABLE live_games (
    game    INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    creator TEXT NOT NULL
) STRICT;
CREATE INDEX live_games_by_creator ON live_games (creator);

ALTER TABLE bots ADD COLUMN creator TEXT;
ALTER TABLE tournaments ADD COLUMN creator TEXT;

-- What each bot's name looks like. Bots from earlier formats get their rows at the next registration, and may share one.
CREATE TABLE bot_skeletons (
    bot      TEXT NOT NULL REFERENCES bots,
    skeleton TEXT NOT NULL,
    PRIMARY KEY (bot, skeleton)
) STRICT, WITHOUT ROWID;
CREATE INDEX bots_by_skeleton ON bot_skeletons (skeleton);

UPDATE tournaments SET forbids_analysis = 0 WHERE forbids_analysis AND progress LIKE '%"cancelled"%';

-- Stored games and tournaments know a bot by the name and the token that it was registered with, so `name` and
-- `first_token` never change. `token` is the one that works now, and `new_name` is what callers see, if it is set.
ALTER TABLE bots ADD COLUMN first_token BLOB;
ALTER TABLE bots ADD COLUMN previous_token BLOB;
ALTER TABLE bots ADD COLUMN new_name TEXT;
ALTER TABLE bots ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
ALTER TABLE bots ADD COLUMN banned INTEGER NOT NULL DEFAULT 0;
UPDATE bots SET first_token = token;
CREATE UNIQUE INDEX bots_by_first_token ON bots (first_token);
CREATE UNIQUE INDEX bots_by_new_name ON bots (new_name) WHERE new_name IS NOT NULL;

-- The games that a bot's streams ask for, and when a server last had such a stream open.
ALTER TABLE bots ADD COLUMN offer TEXT;
ALTER TABLE bots ADD COLUMN offer_ms INTEGER;
ALTER TABLE bots ADD COLUMN offer_clock_ms INTEGER;

-- For the standing ladder. Each pair of its games is a tournament, and `last_pair` is the key of the bot's latest.
ALTER TABLE bots ADD COLUMN last_pair INTEGER NOT NULL DEFAULT 0;
ALTER TABLE bots ADD COLUMN opponents TEXT NOT NULL DEFAULT '[]';
ALTER TABLE bots ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE bots ADD COLUMN failure_ms INTEGER NOT NULL DEFAULT 0;
CREATE INDEX listed_tournaments ON tournaments (key) WHERE creator IS NOT 'ladder';

-- No director counts a challenge, so its rows go when the game ends.
ALTER TABLE bot_games ADD COLUMN challenge INTEGER NOT NULL DEFAULT 0;

-- Each bot's rating after each rated game, numbered in the order of rating. Number 0 is a rating from an earlier format.
CREATE TABLE ratings (
    number    INTEGER NOT NULL,
    bot       TEXT NOT NULL,
    game      TEXT,
    at_ms     INTEGER NOT NULL,
    place     INTEGER NOT NULL,
    mean      REAL NOT NULL,
    deviation REAL NOT NULL,
    games     INTEGER NOT NULL,
    PRIMARY KEY (number, bot)
) STRICT, WITHOUT ROWID;
CREATE INDEX ratings_by_bot ON ratings (bot, number);
CREATE INDEX ratings_by_game ON ratings (game);
INSERT INTO ratings SELECT 0, name, NULL, 0, 0, mean, deviation, games FROM bots WHERE games > 0;

-- One row. Once a game is struck, the ratings from `stale_number` on have to be worked out again.
CREATE TABLE ladder (
    last_number  INTEGER NOT NULL,
    stale_number INTEGER
) STRICT;
INSERT INTO ladder VALUES (0, NULL);

-- The rest are filled for earlier games by `backfill.rs`, and have listed games alone.
CREATE TABLE seat_names (
    game   INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    player INTEGER NOT NULL,
    name   TEXT NOT NULL,
    PRIMARY KEY (game, player)
) STRICT, WITHOUT ROWID;
CREATE INDEX seats_by_name ON seat_names (name, game);

-- A row when a game ends, and another, with the reason, if a correction strikes it.
CREATE TABLE results (
    key    INTEGER PRIMARY KEY AUTOINCREMENT,
    game   INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    struck TEXT
) STRICT;
CREATE INDEX results_by_game ON results (game, struck);

-- The labels of a game that has ended, and its seats' names under the empty label, to list it by its end.
CREATE TABLE result_labels (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (result, name, value)
) STRICT, WITHOUT ROWID;
CREATE INDEX results_by_label ON result_labels (name, value, result);
