-- What format 2 adds to format 1. It makes new profiles, and migrates old ones that are extended.

ALTER TABLE run ADD runs INTEGER;
ALTER TABLE run ADD wall_ns INTEGER; -- First GPU operation to last, less the profiler's pauses.
ALTER TABLE run ADD argv BLOB; -- Each argument ends in a NUL.
ALTER TABLE run ADD folder TEXT;
ALTER TABLE run ADD executable TEXT;
ALTER TABLE run ADD executable_hash INTEGER;

CREATE TABLE call_site (
    id INTEGER PRIMARY KEY, api TEXT, file TEXT, line INTEGER, nvtx_range TEXT
);

ALTER TABLE class ADD least_blocks INTEGER;
ALTER TABLE class ADD most_blocks INTEGER;
ALTER TABLE class ADD traced_grid_share REAL;
ALTER TABLE class ADD call_site INTEGER REFERENCES call_site;

CREATE TABLE operation (
    kind TEXT NOT NULL, process INTEGER NOT NULL REFERENCES process, stream INTEGER,
    start_ns INTEGER NOT NULL, duration_ns INTEGER NOT NULL,
    bytes INTEGER, device_address INTEGER, host_address INTEGER,
    pageable INTEGER NOT NULL, unchanged INTEGER NOT NULL,
    call_site INTEGER NOT NULL REFERENCES call_site
);

CREATE TABLE trial (
    id INTEGER PRIMARY KEY, class INTEGER NOT NULL REFERENCES class, key INTEGER NOT NULL,
    cures TEXT NOT NULL, result TEXT NOT NULL, baseline_us REAL, us REAL, noise_us REAL,
    repeats INTEGER, registers INTEGER, local_bytes INTEGER, reason TEXT
);

-- The edit that a trial stands for. A setting that is absent is 0.
CREATE TABLE trial_setting (
    trial INTEGER NOT NULL REFERENCES trial, name TEXT NOT NULL, item INTEGER NOT NULL, value
);

PRAGMA user_version = 2;
