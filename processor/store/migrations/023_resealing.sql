-- Which of the data keys seals rows, and how far the rows of earlier keys have been sealed again.

CREATE TABLE IF NOT EXISTS resealing (
    id INT PRIMARY KEY,
    -- These two are purposes in data_key. They differ from `key rotate` until resealing begins.
    in_use VARCHAR(16) NOT NULL DEFAULT 'sealing',
    newest VARCHAR(16) NOT NULL DEFAULT 'sealing',
    -- When a role was last without the newest key, by the database's clock.
    lacked_at BIGINT NOT NULL DEFAULT 0,
    -- NULL once every table is done.
    at_table VARCHAR(64),
    after_row VARCHAR(100),
    damaged BIGINT NOT NULL DEFAULT 0
);

INSERT IGNORE INTO resealing (id) VALUES (1);
