-- The newest entries, in the order of their arrival. An entry is here or in `entries`, never in both.
CREATE TABLE tail (
    game     INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    ply      INTEGER NOT NULL,
    at_ms    INTEGER NOT NULL,
    clock_ms INTEGER,
    action   TEXT NOT NULL
) STRICT;

CREATE VIEW log AS SELECT * FROM entries UNION ALL SELECT * FROM tail;
