-- Times are milliseconds since 1970.

CREATE TABLE changes (
    id BIGINT PRIMARY KEY, -- the position in the feed
    topic TEXT NOT NULL,
    subject BIGINT NOT NULL
);
CREATE UNIQUE INDEX changes_by_subject ON changes (topic, subject);
CREATE INDEX changes_in_order ON changes (topic, id);

CREATE TABLE hosts (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    score DOUBLE PRECISION, -- the best queued priority plus the bonus; NULL while nothing is queued
    bonus DOUBLE PRECISION NOT NULL DEFAULT 0,
    ready_at BIGINT NOT NULL DEFAULT 0, -- the end of the host's delay, or of its lease
    worker BIGINT,
    pages BIGINT NOT NULL DEFAULT 0,
    relevant BIGINT NOT NULL DEFAULT 0,
    finds BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX hosts_by_score ON hosts (score DESC) WHERE score IS NOT NULL;
CREATE INDEX hosts_by_worker ON hosts (worker) WHERE worker IS NOT NULL;

CREATE TABLE addresses (
    id BIGINT PRIMARY KEY,
    host BIGINT NOT NULL,
    url TEXT NOT NULL,
    task TEXT NOT NULL,
    source TEXT NOT NULL,
    priority DOUBLE PRECISION NOT NULL,
    depth BIGINT NOT NULL,
    detour BIGINT NOT NULL,
    looped BIGINT NOT NULL,
    hops BIGINT NOT NULL DEFAULT 0,
    state BIGINT NOT NULL DEFAULT 0, -- 0 queued, 1 deferred, 2 done, 3 failed
    attempts BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT, -- of the retry or the revisit
    checksum BIGINT,
    revisit_days BIGINT NOT NULL DEFAULT 0,
    cause TEXT,
    reason TEXT
);
CREATE INDEX addresses_queued ON addresses (host, priority DESC) WHERE state = 0;
CREATE INDEX addresses_due ON addresses (state, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX addresses_by_cause ON addresses (cause) WHERE cause IS NOT NULL;

CREATE TABLE robots (
    id BIGINT PRIMARY KEY,
    text TEXT NOT NULL,
    fetched_at BIGINT NOT NULL
);
CREATE INDEX robots_by_age ON robots (fetched_at);

-- Written for every request and of no use after a crash, so it is kept out of the log.
CREATE UNLOGGED TABLE bookings (
    id BIGINT PRIMARY KEY, -- of the host
    free_at BIGINT NOT NULL
);

-- What an address pattern or a repeated text has spent of its budget.
CREATE TABLE budgets (
    id BIGINT PRIMARY KEY,
    spent BIGINT NOT NULL
);

CREATE TABLE endpoints (
    id BIGINT PRIMARY KEY,
    identity BIGINT NOT NULL,
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    service BIGINT,
    state TEXT, -- of an address that gave no description
    reason TEXT
);
CREATE INDEX endpoints_by_service ON endpoints (service);
CREATE INDEX endpoints_by_identity ON endpoints (identity);

CREATE TABLE evidence (
    id BIGINT PRIMARY KEY,
    endpoint BIGINT NOT NULL,
    source TEXT NOT NULL,
    rule TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX evidence_by_endpoint ON evidence (endpoint);

CREATE TABLE services (
    id BIGINT PRIMARY KEY,
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    content BIGINT,
    record TEXT NOT NULL,
    health TEXT NOT NULL,
    first_seen BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    layers BIGINT NOT NULL
);
CREATE INDEX services_by_content ON services (content);
CREATE INDEX services_due ON services (due_at);

CREATE TABLE layers (
    id BIGINT PRIMARY KEY,
    service BIGINT NOT NULL,
    position BIGINT NOT NULL,
    listed BIGINT NOT NULL,
    fold BIGINT NOT NULL,
    twin BIGINT NOT NULL,
    record TEXT NOT NULL,
    tags TEXT NOT NULL,
    edited_tags TEXT,
    trial TEXT,
    gone_at BIGINT
);
CREATE INDEX layers_by_service ON layers (service, position);
CREATE INDEX layers_by_fold ON layers (fold);
CREATE INDEX layers_by_twin ON layers (twin);

CREATE TABLE checks (
    id BIGINT PRIMARY KEY,
    service BIGINT NOT NULL,
    at BIGINT NOT NULL,
    state TEXT NOT NULL,
    milliseconds BIGINT
);
CREATE INDEX checks_by_service ON checks (service, id);

CREATE TABLE events (
    id BIGINT PRIMARY KEY,
    service BIGINT NOT NULL,
    at BIGINT NOT NULL,
    layer TEXT,
    what TEXT NOT NULL
);
CREATE INDEX events_by_service ON events (service, id);

CREATE TABLE profiles (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    stage TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE UNIQUE INDEX profiles_by_name ON profiles (name, version);

CREATE TABLE jobs (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    heartbeat BIGINT,
    finished_at BIGINT,
    outcome TEXT
);
