-- Written for every request and of no use after a crash, so it is kept out of the log.
CREATE UNLOGGED TABLE bookings (
    id BIGINT PRIMARY KEY, -- of the host
    free_at BIGINT NOT NULL
);
