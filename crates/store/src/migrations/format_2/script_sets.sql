-- The scripts that pages went without for want of a sign of a map.
CREATE TABLE script_sets (
    id BIGINT PRIMARY KEY,
    host BIGINT, -- NULL once they are taken up
    page BIGINT NOT NULL,
    base TEXT NOT NULL,
    scripts TEXT NOT NULL -- an address a line
);
CREATE INDEX script_sets_waiting ON script_sets (host) WHERE host IS NOT NULL;

ALTER TABLE addresses ADD COLUMN script_set BIGINT;
