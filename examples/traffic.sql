-- Road traffic: speeds by segment, a toll that follows congestion, and a check of average speed.
--
--   aurora-sql serve --init examples/traffic.sql
--   aurora-sql tail "TABLE flow"
--
-- The script may be run again at each start. For a rush hour: ALTER SOURCE loops SET (rate = 2000);

CREATE TABLE IF NOT EXISTS segments (id int PRIMARY KEY, name text, speed_limit int);
INSERT INTO segments VALUES (1, 'north ramp', 80), (2, 'bridge', 80), (3, 'tunnel', 60), (4, 'ring road', 100) ON CONFLICT DO NOTHING;

-- Loops in the road report each car that passes. Cars come independently, which is a Poisson process.
-- The bridge jams for the last 40 seconds of each minute.
CREATE STREAM IF NOT EXISTS passes (segment int, ts timestamptz, kmh float8) WITH (event_time = ts, retention = '1 hour');
CREATE SOURCE IF NOT EXISTS loops INTO passes FROM generator WITH (rate = 40, sources = 4, arrivals = 'poisson', seed = 1) AS
SELECT source, now(), CASE
  WHEN source = 2 AND extract(second FROM now()) >= 20 THEN random_exponential(12)
  ELSE random_normal(random_walk(65, 0.2, 55, 75), 6) END;

-- In a derived stream, a join to a table looks each row up as it comes, so a new limit applies from then on.
CREATE STREAM IF NOT EXISTS flow WITH (retention = '1 day') AS
SELECT window_start, name, count(*) AS cars, round(avg(kmh)) AS kmh, avg(kmh) < speed_limit / 3 AS jammed
FROM passes JOIN segments ON id = segment
GROUP BY name, speed_limit
WINDOW TUMBLE (SIZE '10 seconds');

-- What the signs show now. A plain SELECT on it ends, and EMIT CHANGES follows it.
CREATE MATERIALIZED VIEW IF NOT EXISTS tolls AS
SELECT name, last(kmh) AS kmh, CASE WHEN last(jammed) THEN 4.00 ELSE 1.50 END AS toll
FROM flow
GROUP BY name;

-- Two cameras 250 meters apart read number plates, and a car enters the tunnel each second. The
-- exit camera's first 15 cars were already inside. Every tenth car takes 9 seconds and not 15, which
-- is simulated by dating its exit earlier: the slack waits for such rows.
CREATE STREAM IF NOT EXISTS entries (plate text, ts timestamptz) WITH (event_time = ts, retention = '1 hour');
CREATE STREAM IF NOT EXISTS exits (plate text, ts timestamptz) WITH (event_time = ts, slack = '6 seconds', retention = '1 hour');
CREATE SOURCE IF NOT EXISTS entry_camera INTO entries FROM generator WITH (rate = 1) AS
SELECT 'CAR-' || (n + 15), now();
CREATE SOURCE IF NOT EXISTS exit_camera INTO exits FROM generator WITH (rate = 1) AS
SELECT 'CAR-' || n, now() - CASE WHEN n % 10 = 0 THEN interval '6 seconds' ELSE interval '0' END;

-- WITHIN bounds the join's memory: a car is forgotten a minute after it entered.
CREATE STREAM IF NOT EXISTS speeders AS
SELECT plate, ts, round(900 / seconds) AS kmh
FROM (SELECT i.plate, i.ts, extract(epoch FROM o.ts - i.ts) AS seconds
      FROM entries i JOIN exits o ON o.plate = i.plate WITHIN '1 minute') AS trips
WHERE seconds > 0 AND seconds < 12;
