CREATE TABLE users (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    logged_in_at BIGINT
);
CREATE UNIQUE INDEX users_by_name ON users (name);

-- Sessions and API tokens.
CREATE TABLE credentials (
    id BIGINT PRIMARY KEY,
    owner BIGINT NOT NULL,
    hash TEXT NOT NULL,
    label TEXT, -- NULL for a session
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX credentials_by_hash ON credentials (hash);

-- Recent logins that failed or are being checked.
CREATE TABLE login_attempts (
    id BIGINT PRIMARY KEY,
    name_hash TEXT NOT NULL, -- not the name, in whose place people sometimes type their password
    client TEXT NOT NULL,
    at BIGINT NOT NULL
);

-- The addresses in the frontier that a person gave, but for very long lists.
CREATE TABLE seeds (
    id BIGINT PRIMARY KEY,
    added_at BIGINT NOT NULL
);
CREATE INDEX seeds_by_time ON seeds (added_at, id);

CREATE INDEX layers_edited ON layers (id) WHERE edited_tags IS NOT NULL;
