-- `task` becomes the name of the task alone. The numbers in `state` are those of `Standing`.
ALTER TABLE addresses ADD COLUMN details TEXT; -- the whole `Task` as JSON; NULL for a page
ALTER TABLE addresses ADD COLUMN site BIGINT; -- that a survey's address belongs to
ALTER TABLE addresses ADD COLUMN lead TEXT;
ALTER TABLE addresses ADD COLUMN reached_from BIGINT;
ALTER TABLE addresses ADD COLUMN typed_at BIGINT;
ALTER TABLE addresses ADD COLUMN visited_at BIGINT; -- 0 where the time is not known
ALTER TABLE addresses ADD COLUMN not_before BIGINT; -- the end of a pause that the server has asked for
ALTER TABLE addresses ADD COLUMN status BIGINT;
ALTER TABLE addresses ADD COLUMN redirect BIGINT;
ALTER TABLE addresses ADD COLUMN files TEXT; -- an address a line

DROP INDEX addresses_due;
DROP INDEX addresses_by_cause;
DROP INDEX addresses_of_surveys;

UPDATE addresses SET visited_at = CASE WHEN state = 2 AND revisit_days > 0 THEN due_at - revisit_days * 86400000 ELSE 0 END
    WHERE state IN (2, 3) OR attempts > 0 OR checksum IS NOT NULL;
-- Format 1 kept a redirect's target as its checksum, and never asked it again.
UPDATE addresses SET redirect = checksum, checksum = NULL, due_at = 0 WHERE task = 'page' AND state = 2 AND revisit_days = 0 AND checksum IS NOT NULL;
UPDATE addresses SET typed_at = 0 WHERE source = 'user' AND (task = 'page' AND depth = 0 OR task LIKE 'service%' AND priority >= 3.5);
UPDATE addresses SET lead = 'seed' WHERE id IN (SELECT id FROM seeds);
UPDATE addresses SET state = 7 WHERE task = 'survey' AND state = 1 AND due_at IS NULL;
UPDATE addresses SET state = 4 WHERE state = 3 AND cause IN ('robots.txt', 'private address');
UPDATE addresses SET state = 5 WHERE state = 3 AND cause = 'trap';
-- Format 1 gave these up on one answer that may have passed.
UPDATE addresses SET state = 1, due_at = 0 WHERE state = 3 AND cause IN ('no service', 'service exception');
UPDATE addresses SET due_at = 0 WHERE task = 'sibling arcgis' AND state = 2 AND due_at IS NULL
    AND url NOT IN (SELECT url FROM endpoints WHERE service IS NOT NULL);

CREATE INDEX addresses_due ON addresses (state, due_at) WHERE due_at IS NOT NULL AND task <> 'check';
CREATE INDEX addresses_by_cause ON addresses (cause, state, visited_at, task) WHERE cause IS NOT NULL;
CREATE INDEX addresses_of_surveys ON addresses (site, state) WHERE site IS NOT NULL;
CREATE INDEX addresses_of_checks ON addresses (due_at, state) WHERE task = 'check';
CREATE INDEX addresses_by_redirect ON addresses (redirect) WHERE redirect IS NOT NULL;
CREATE INDEX addresses_outside ON addresses (state) WHERE state = 6;

-- What visits had to leave out.
CREATE TABLE notes (
    id BIGINT PRIMARY KEY,
    address BIGINT NOT NULL,
    cause TEXT NOT NULL,
    subject TEXT NOT NULL,
    reason TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX notes_by_address ON notes (address);
CREATE INDEX notes_by_cause ON notes (cause, at, address);

-- The scope that the last crawl's flags gave.
CREATE TABLE scope (
    id BIGINT PRIMARY KEY,
    rule TEXT NOT NULL,
    value TEXT NOT NULL
);

-- Where and when the host last answered.
ALTER TABLE hosts ADD COLUMN origin TEXT;
ALTER TABLE hosts ADD COLUMN answered_at BIGINT;

ALTER TABLE events ADD COLUMN was TEXT;
ALTER TABLE events ADD COLUMN reason TEXT;

ALTER TABLE jobs ADD COLUMN failures BIGINT NOT NULL DEFAULT 0;
UPDATE jobs SET failures = 1 WHERE outcome LIKE 'failed:%';
