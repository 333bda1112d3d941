-- A date by which lists are sorted is 0 for "never", since the two databases sort NULL differently.

CREATE TABLE categories (
    id BIGINT PRIMARY KEY,
    record TEXT NOT NULL
);

CREATE TABLE sites (
    id BIGINT PRIMARY KEY,
    host TEXT COLLATE "C" NOT NULL,
    address TEXT COLLATE "C" NOT NULL,
    annotation TEXT NOT NULL,
    status TEXT NOT NULL,
    categories TEXT NOT NULL,
    decided_by TEXT,
    confidence DOUBLE PRECISION,
    rating BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    problem TEXT,
    teaches TEXT, -- the categories that it becomes an example of once it has pages
    edition BIGINT, -- of the rules that classified it; NULL without pages
    next_survey TEXT,
    due_at BIGINT,
    created_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    surveyed_at BIGINT NOT NULL,
    reported_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX sites_by_host ON sites (host);
CREATE INDEX sites_by_name ON sites (status, host);
CREATE INDEX sites_by_address ON sites (status, address, id);
CREATE INDEX sites_by_status ON sites (status, id);
CREATE INDEX sites_by_rating ON sites (status, rating, id);
CREATE INDEX sites_by_creation ON sites (status, created_at, id);
CREATE INDEX sites_by_change ON sites (status, changed_at, id);
CREATE INDEX sites_by_survey ON sites (status, surveyed_at, id);
CREATE INDEX sites_by_report ON sites (status, reported_at, id);
CREATE INDEX sites_to_review ON sites (status, confidence, id) WHERE status = 'classified';
CREATE INDEX sites_by_edition ON sites (edition) WHERE edition IS NOT NULL;
CREATE INDEX sites_with_pages ON sites (status, edition) WHERE edition IS NOT NULL;
CREATE INDEX sites_never_surveyed ON sites (next_survey, rating DESC, id) WHERE next_survey = 'first';
CREATE INDEX sites_due ON sites (next_survey, due_at) WHERE due_at IS NOT NULL;

-- For the search inside names; see sites/host_blocks.rs.
CREATE TABLE host_blocks (
    id BIGINT PRIMARY KEY,
    hosts TEXT NOT NULL
);

-- The number of sites of each category and of each status, which would take too long to count.
CREATE TABLE tallies (
    id BIGINT PRIMARY KEY, -- a category, or below zero a status
    sites BIGINT NOT NULL
);

CREATE TABLE pages (
    id BIGINT PRIMARY KEY, -- the site's id times 256, plus a number from 1
    site BIGINT NOT NULL,
    address TEXT COLLATE "C" NOT NULL,
    title TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    key_terms TEXT NOT NULL,
    margins TEXT NOT NULL,
    edition BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    surveyed_at BIGINT NOT NULL
);
CREATE INDEX pages_by_site ON pages (site);
CREATE INDEX pages_by_address ON pages (address, id);
CREATE INDEX pages_by_creation ON pages (created_at, id);
CREATE INDEX pages_by_change ON pages (changed_at, id);
CREATE INDEX pages_by_survey ON pages (surveyed_at, id);

CREATE TABLE page_texts (
    id BIGINT PRIMARY KEY,
    compressed BYTEA NOT NULL,
    keys BYTEA NOT NULL -- what the page is filed under in `postings`
);

-- Which sites and pages hold a word or belong to a category; see sites/postings.rs.
CREATE TABLE postings (
    id BIGINT PRIMARY KEY
);

-- The surveys under way. Their addresses are in the frontier, with the site's id as their source.
CREATE TABLE surveys (
    id BIGINT PRIMARY KEY,
    record TEXT NOT NULL
);
CREATE INDEX addresses_of_surveys ON addresses (source, state) WHERE task = 'survey';

CREATE TABLE examples (
    id BIGINT PRIMARY KEY,
    category BIGINT NOT NULL, -- 0 for "none of them"
    checksum BIGINT NOT NULL,
    origin TEXT NOT NULL, -- the site, page or file
    added_by TEXT NOT NULL,
    added_at BIGINT NOT NULL,
    compressed BYTEA NOT NULL
);
CREATE UNIQUE INDEX examples_by_text ON examples (category, checksum);
CREATE INDEX examples_by_origin ON examples (origin);

CREATE TABLE audit (
    id BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    old_value TEXT,
    new_value TEXT
);
CREATE INDEX audit_by_time ON audit (at, id);
CREATE INDEX audit_by_actor ON audit (actor, at, id);
CREATE INDEX audit_by_action ON audit (action, at, id);
CREATE INDEX audit_by_subject ON audit (subject, at, id);

CREATE TABLE filters (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    batch_size BIGINT NOT NULL,
    epoch BIGINT NOT NULL,
    position BIGINT NOT NULL,
    committed_at BIGINT
);

CREATE TABLE filter_keys (
    id BIGINT PRIMARY KEY,
    filter_id BIGINT NOT NULL,
    hash TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE UNIQUE INDEX filter_keys_by_hash ON filter_keys (hash);
