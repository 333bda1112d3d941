ALTER TABLE services ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE services ADD COLUMN state TEXT NOT NULL DEFAULT 'untried'; -- that of `health`, for counting
ALTER TABLE services ADD COLUMN changed_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE services ADD COLUMN correction TEXT;
-- What follows for the service from `removals`, `host_keys` and `watches`.
ALTER TABLE services ADD COLUMN is_removed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE services ADD COLUMN is_private BIGINT NOT NULL DEFAULT 0;
ALTER TABLE services ADD COLUMN watch_seconds BIGINT NOT NULL DEFAULT 0;
UPDATE services SET changed_at = first_seen;
CREATE INDEX services_by_host ON services (host);
CREATE INDEX services_by_state ON services (state, is_removed);
CREATE INDEX services_watched ON services (watch_seconds) WHERE watch_seconds > 0;

ALTER TABLE layers ADD COLUMN changed_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE layers ADD COLUMN correction TEXT;

-- Format 1 kept one record for all addresses with the same content. The next crawl gives the others their own.
UPDATE addresses SET due_at = 0 WHERE task IN ('service', 'sibling') AND state = 2 AND url IN
    (SELECT endpoints.url FROM endpoints JOIN services ON services.id = endpoints.service WHERE endpoints.url <> services.url);

CREATE TABLE removals (id BIGINT PRIMARY KEY, host TEXT NOT NULL, place TEXT NOT NULL, at BIGINT NOT NULL);
CREATE INDEX removals_by_host ON removals (host);

CREATE TABLE watches (id BIGINT PRIMARY KEY, host TEXT NOT NULL, place TEXT NOT NULL, seconds BIGINT NOT NULL);
CREATE INDEX watches_by_host ON watches (host);

CREATE TABLE host_keys (
    id BIGINT PRIMARY KEY,
    host TEXT NOT NULL,
    origin TEXT NOT NULL,
    carrier TEXT NOT NULL,
    secret TEXT NOT NULL,
    is_public BIGINT NOT NULL
);

CREATE TABLE opt_outs (id BIGINT PRIMARY KEY, origin TEXT NOT NULL, text TEXT NOT NULL);

CREATE TABLE alarms (
    id BIGINT PRIMARY KEY, -- of the service
    is_raised BIGINT NOT NULL,
    doubted_at BIGINT,
    has_drawn BIGINT NOT NULL
);
CREATE TABLE alerts (id BIGINT PRIMARY KEY, at BIGINT NOT NULL, record TEXT NOT NULL);
CREATE TABLE channels (
    id BIGINT PRIMARY KEY,
    sent BIGINT NOT NULL -- the last alert that it has taken
);

CREATE TABLE uptime_days (
    id BIGINT PRIMARY KEY,
    service BIGINT NOT NULL,
    start BIGINT NOT NULL,
    known_ms BIGINT NOT NULL,
    up_ms BIGINT NOT NULL,
    checks BIGINT NOT NULL,
    outages BIGINT NOT NULL,
    answers BIGINT NOT NULL,
    answer_ms BIGINT NOT NULL
);

CREATE TABLE uptime_months (
    id BIGINT PRIMARY KEY,
    service BIGINT NOT NULL,
    start BIGINT NOT NULL,
    known_ms BIGINT NOT NULL,
    up_ms BIGINT NOT NULL,
    checks BIGINT NOT NULL,
    outages BIGINT NOT NULL,
    answers BIGINT NOT NULL,
    answer_ms BIGINT NOT NULL
);
CREATE INDEX uptime_days_by_service ON uptime_days (service, start);
