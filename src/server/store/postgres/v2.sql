-- PostgreSQL refuses to update a published table that has no replica identity. These two have one row and no key.
ALTER TABLE format REPLICA IDENTITY FULL;
ALTER TABLE play_clock REPLICA IDENTITY FULL;

-- The rest is as in SQLite's format 3.

CREATE TABLE live_games (
    game    bigint PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    creator text COLLATE "C" NOT NULL
);
CREATE INDEX live_games_by_creator ON live_games (creator);

ALTER TABLE bots ADD COLUMN creator text COLLATE "C";
ALTER TABLE tournaments ADD COLUMN creator text COLLATE "C";

CREATE TABLE bot_skeletons (
    bot      text COLLATE "C" NOT NULL REFERENCES bots,
    skeleton text COLLATE "C" NOT NULL,
    PRIMARY KEY (bot, skeleton)
);
CREATE INDEX bots_by_skeleton ON bot_skeletons (skeleton);

UPDATE tournaments SET forbids_analysis = false WHERE forbids_analysis AND progress LIKE '%"cancelled"%';
