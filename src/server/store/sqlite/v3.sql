-- An entry's action may have "credit_ms" beside it, and a tournament's log may abort a game.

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
