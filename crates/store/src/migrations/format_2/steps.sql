-- The latest changes of each editor to single sites, with what it takes to undo them.
CREATE TABLE site_steps (
    id BIGINT PRIMARY KEY,
    site BIGINT NOT NULL,
    actor TEXT NOT NULL,
    at BIGINT NOT NULL,
    summary TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX site_steps_by_actor ON site_steps (actor, id);
CREATE INDEX site_steps_by_site ON site_steps (site, id);
