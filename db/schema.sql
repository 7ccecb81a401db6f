-- A profile of format 1, on which schema_2.sql builds. docs/file-formats.md explains it.

CREATE TABLE run (
    command TEXT NOT NULL,
    complete INTEGER NOT NULL,
    origin_ns INTEGER NOT NULL, -- Unix time from which launch.start_ns counts.
    warpgauge_version TEXT NOT NULL
);

CREATE TABLE process (id INTEGER PRIMARY KEY, pid INTEGER NOT NULL, rank INTEGER);

CREATE TABLE gpu (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, uuid TEXT NOT NULL, memory_bytes INTEGER,
    architecture INTEGER, sm_count INTEGER, warps_per_sm INTEGER, blocks_per_sm INTEGER,
    registers_per_sm INTEGER, shared_bytes_per_sm INTEGER, reserved_shared_bytes_per_block INTEGER,
    l2_bytes INTEGER, clock_khz INTEGER, memory_clock_khz INTEGER, memory_bus_bits INTEGER,
    driver_version INTEGER
);

CREATE TABLE cubin (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
CREATE TABLE source (path TEXT NOT NULL, zstd BLOB);

CREATE TABLE code (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL,
    gpu INTEGER NOT NULL REFERENCES gpu, cubin INTEGER REFERENCES cubin
);

CREATE TABLE class (
    id INTEGER PRIMARY KEY, code INTEGER NOT NULL REFERENCES code,
    shape INTEGER NOT NULL, variant INTEGER, -- Only where one shape does several kinds of work.
    has_unseen_accesses INTEGER NOT NULL, nvtx_range TEXT,
    grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
    block_x INTEGER, block_y INTEGER, block_z INTEGER,
    cluster_x INTEGER, cluster_y INTEGER, cluster_z INTEGER,
    registers INTEGER, shared_bytes INTEGER, local_bytes INTEGER, carveout_bytes INTEGER
);

CREATE TABLE launch (
    class INTEGER NOT NULL REFERENCES class, process INTEGER NOT NULL REFERENCES process,
    stream INTEGER, start_ns INTEGER, duration_ns INTEGER,
    disturbed INTEGER NOT NULL, flags INTEGER NOT NULL
);

CREATE TABLE target (
    class INTEGER PRIMARY KEY REFERENCES class, rank INTEGER NOT NULL, ordinal INTEGER NOT NULL,
    variant INTEGER NOT NULL, flags INTEGER NOT NULL, expected_touches INTEGER NOT NULL
);

CREATE TABLE counts (class INTEGER PRIMARY KEY REFERENCES class, packed BLOB NOT NULL);
CREATE TABLE trace (
    class INTEGER PRIMARY KEY REFERENCES class, samples BLOB NOT NULL, context BLOB NOT NULL
);

CREATE TABLE note (class INTEGER REFERENCES class, pass INTEGER NOT NULL, text TEXT NOT NULL);

CREATE VIEW launch_time AS
SELECT class, code.name AS kernel, pid, rank, stream,
       start_ns / 1e3 AS start_us, duration_ns / 1e3 AS duration_us, disturbed
FROM launch
JOIN class ON class.id = launch.class
JOIN code ON code.id = class.code
JOIN process ON process.id = launch.process;

CREATE VIEW kernel AS
SELECT class.id AS class, code.name AS kernel, gpu.name AS gpu, nvtx_range,
       grid_x, grid_y, grid_z, block_x, block_y, block_z, registers, shared_bytes,
       launches, mean_us, min_us, max_us,
       CASE WHEN class.id IN (SELECT class FROM trace) THEN 'traced'
            WHEN class.id IN (SELECT class FROM counts) THEN 'counted'
            ELSE 'timed' END AS coverage
FROM class
JOIN code ON code.id = class.code
JOIN gpu ON gpu.id = code.gpu
JOIN (SELECT class AS timed, count(*) AS launches,
             avg(duration_ns / 1e3) FILTER (WHERE NOT disturbed) AS mean_us,
             min(duration_ns / 1e3) FILTER (WHERE NOT disturbed) AS min_us,
             max(duration_ns / 1e3) FILTER (WHERE NOT disturbed) AS max_us
      FROM launch GROUP BY class) ON timed = class.id;
