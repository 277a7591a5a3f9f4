CREATE STREAM a (ts bigint, k int, v int, f float8, n numeric, note text) WITH (event_time = ts, slack = 3, retention = '1 minute');
CREATE STREAM b (ts bigint, k int, w int) WITH (event_time = ts, retention = '3 minutes');
CREATE STREAM capped (pad text) WITH (max_bytes = 2000);
CREATE TABLE t (k int PRIMARY KEY, name text) WITH (change_retention = '30 seconds');
CREATE TABLE commits (id int) WITH (change_retention = '30 seconds');
CREATE STREAM positive WITH (retention = '2 minutes') AS SELECT ts, k, v FROM a WHERE v > 0;
CREATE MATERIALIZED VIEW sums WITH (change_retention = '30 seconds') AS SELECT k, count(*), sum(v) FROM a GROUP BY k;
CREATE MATERIALIZED VIEW padded AS SELECT count(*) FROM capped
CREATE ROLE reader
GRANT SELECT ON sums TO reader
CREATE OR REPLACE STREAM q0 AS SELECT k, window_start, sum(f), avg(n), count(DISTINCT v), first(note) FROM a GROUP BY k WINDOW TUMBLE (SIZE 4)
CREATE OR REPLACE STREAM q1 AS SELECT k, window_start, count(*) FROM positive GROUP BY k WINDOW TUMBLE (SIZE 4, FILL 20)
CREATE OR REPLACE STREAM q2 AS SELECT k, window_start, max(note), stddev(f), mode() WITHIN GROUP (ORDER BY v) FROM a GROUP BY k WINDOW SLIDE (SIZE 12, ADVANCE 4)
CREATE OR REPLACE STREAM q3 AS SELECT k, window_end, string_agg(note, ',') FROM a GROUP BY k WINDOW SESSION (GAP 4)
CREATE OR REPLACE STREAM q4 AS SELECT k, window_end, sum(v) FROM a GROUP BY k WINDOW SLIDE (SIZE 4 ROWS, ADVANCE 2 ROWS)
CREATE OR REPLACE STREAM q5 AS SELECT k, count(*) FROM a GROUP BY k WINDOW XSECTION (UNTIL count(*) > 4, TIMEOUT '1 minute')
CREATE OR REPLACE STREAM q6 AS SELECT k, window_start, interpolate(f) FROM a GROUP BY k WINDOW RESAMPLE (EVERY 5, WITHIN 4)
CREATE OR REPLACE STREAM q7 AS SELECT ts, sum(v) OVER (PARTITION BY k ORDER BY ts RANGE 4 PRECEDING), lead(note) OVER (ORDER BY ts) FROM a
CREATE OR REPLACE STREAM q8 AS SELECT ts, v + 4 AS v FROM (SELECT ts, v FROM positive UNION ALL SELECT ts, w FROM b) u ORDER BY ts
CREATE OR REPLACE STREAM q9 AS SELECT a.ts, v, w FROM a FULL JOIN b ON a.k = b.k WITHIN 4
CREATE OR REPLACE STREAM q10 AS SELECT a.ts, w + 4 AS w FROM a ASOF LEFT JOIN b ON a.k = b.k AND b.ts <= a.ts
CREATE OR REPLACE STREAM q11 AS SELECT a.ts, locf(w), count(w) FROM a RESAMPLE JOIN b ON a.k = b.k WITHIN 4
CREATE OR REPLACE STREAM q12 AS SELECT ts, name, v * 4 AS v FROM positive LEFT JOIN t USING (k)
CREATE OR REPLACE STREAM q13 AS SELECT ts, k FROM b LIMIT 10 + 4
CREATE OR REPLACE STREAM q14 AS SELECT window_start, k FROM (SELECT *, rank() OVER (PARTITION BY window_start ORDER BY n DESC) AS r FROM (SELECT window_start, k, count(*) AS n FROM a GROUP BY k WINDOW TUMBLE (SIZE 4)) w) ranked WHERE r = 1
CREATE OR REPLACE MATERIALIZED VIEW q15 AS SELECT k, window_start, sum(n) FROM a GROUP BY k WINDOW TUMBLE (SIZE 4, EARLY)
CREATE OR REPLACE MATERIALIZED VIEW q16 AS SELECT count(*), min(note), sum(f), percentile_cont(0.5) WITHIN GROUP (ORDER BY v) FROM a WHERE _time > now() - 4 * interval '20 seconds'
CREATE OR REPLACE MATERIALIZED VIEW q17 AS SELECT name, sum(sum) + 4 AS total FROM sums FULL JOIN t USING (k) GROUP BY name
CREATE OR REPLACE MATERIALIZED VIEW q18 AS SELECT k, v, note FROM a ORDER BY v DESC LIMIT 4
CREATE OR REPLACE MATERIALIZED VIEW q19 AS SELECT k, rank() OVER (ORDER BY count), lag(k, 4) OVER (ORDER BY k) FROM sums
CREATE OR REPLACE MATERIALIZED VIEW q20 AS SELECT k FROM t WHERE k NOT IN (SELECT k FROM sums WHERE count > 4) ORDER BY name, k LIMIT 2
CREATE OR REPLACE MATERIALIZED VIEW q21 AS SELECT count(*), sum(w) + 4 AS w FROM positive JOIN b USING (k)
INSERT INTO commits VALUES (1); INSERT INTO a VALUES (-5, 0, nullif(0, 0), 93 / 8.0, 40.10, 'n11'), (-2, 2, nullif(1, 0), 43 / 8.0, 0.85, 'n2'), (-2, 2, nullif(0, 0), 60 / 8.0, 38.14, 'n7'), (-3, 3, nullif(4, 0), 8 / 8.0, 40.2, 'n1'), (-1, 2, nullif(1, 0), 26 / 8.0, 30.21, 'n7'), (2, 3, nullif(8, 0), 98 / 8.0, 21.58, 'n17'); INSERT INTO capped VALUES (repeat('x', 165)); INSERT INTO t VALUES (1, 'name 0') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 8
INSERT INTO commits VALUES (2); INSERT INTO a VALUES (5, 1, nullif(8, 0), 58 / 8.0, 0.59, 'n3'), (5, 2, nullif(0, 0), 81 / 8.0, 26.27, 'n17'), (5, 0, nullif(-1, 0), 71 / 8.0, 30.15, 'n4'), (8, 3, nullif(1, 0), 19 / 8.0, 46.20, 'n19'); INSERT INTO capped VALUES (repeat('x', 1339)); INSERT INTO t VALUES (1, 'name 1') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 5
INSERT INTO commits VALUES (3); INSERT INTO a VALUES (8, 2, nullif(6, 0), 96 / 8.0, 19.46, 'n1'), (14, 1, nullif(8, 0), 56 / 8.0, 47.57, 'n15'), (14, 3, nullif(-3, 0), 19 / 8.0, 0.26, 'n11'); INSERT INTO t VALUES (3, 'name 0') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 5
INSERT INTO commits VALUES (4); INSERT INTO a VALUES (11, 3, nullif(7, 0), 63 / 8.0, 29.42, 'n8'), (10, 1, nullif(5, 0), 20 / 8.0, 21.52, 'n4'); DELETE FROM t WHERE k = 1
INSERT INTO commits VALUES (5); INSERT INTO a VALUES (16, 3, nullif(1, 0), 31 / 8.0, 43.56, 'n4'), (18, 1, nullif(-2, 0), 52 / 8.0, 44.35, 'n19'), (15, 0, nullif(6, 0), 90 / 8.0, 40.17, 'n4'); INSERT INTO capped VALUES (repeat('x', 9)); INSERT INTO t VALUES (4, 'name 2') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 9
INSERT INTO commits VALUES (6); INSERT INTO a VALUES (19, 1, nullif(4, 0), 82 / 8.0, 37.0, 'n13'), (18, 1, nullif(5, 0), 3 / 8.0, 14.31, 'n13'), (23, 0, nullif(1, 0), 37 / 8.0, 14.8, 'n18'); INSERT INTO b VALUES (24, 0, 8), (25, 3, 9), (24, 3, 3)
INSERT INTO commits VALUES (7); INSERT INTO a VALUES (20, 1, nullif(1, 0), 95 / 8.0, 0.48, 'n17'), (26, 2, nullif(-2, 0), 7 / 8.0, 10.91, 'n2'); INSERT INTO b VALUES (27, 3, 6); DELETE FROM t WHERE k = 0
INSERT INTO commits VALUES (8); INSERT INTO a VALUES (28, 2, nullif(5, 0), 18 / 8.0, 48.27, 'n19'), (27, 1, nullif(-1, 0), 53 / 8.0, 6.91, 'n1'), (27, 1, nullif(0, 0), 65 / 8.0, 42.78, 'n13'); INSERT INTO capped VALUES (repeat('x', 7)); INSERT INTO t VALUES (0, 'name 1') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 3
INSERT INTO commits VALUES (9); INSERT INTO a VALUES (32, 3, nullif(4, 0), 73 / 8.0, 37.19, 'n12'), (37, 1, nullif(4, 0), 29 / 8.0, 39.84, 'n1'), (39, 0, nullif(8, 0), 15 / 8.0, 33.83, 'n18'), (35, 2, nullif(-1, 0), 19 / 8.0, 46.77, 'n1'), (41, 3, nullif(2, 0), 20 / 8.0, 43.26, 'n10'), (37, 0, nullif(0, 0), 3 / 8.0, 38.16, 'n15'); INSERT INTO b VALUES (43, 3, 4), (44, 3, 4), (44, 0, 1); INSERT INTO capped VALUES (repeat('x', 798)); INSERT INTO t VALUES (3, 'name 1') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 7
INSERT INTO commits VALUES (10); INSERT INTO a VALUES (42, 2, nullif(8, 0), 92 / 8.0, 35.62, 'n0'), (46, 0, nullif(-2, 0), 71 / 8.0, 18.42, 'n5'), (48, 2, nullif(7, 0), 72 / 8.0, 35.66, 'n8'); INSERT INTO t VALUES (0, 'name 0') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 7
-- The history expires.
CHECKPOINT
INSERT INTO commits VALUES (11); INSERT INTO a VALUES (50, 3, nullif(1, 0), 97 / 8.0, 48.69, 'n2'), (53, 3, nullif(1, 0), 1 / 8.0, 48.76, 'n17'); INSERT INTO capped VALUES (repeat('x', 883)); DELETE FROM t WHERE k = 9
INSERT INTO commits VALUES (12); INSERT INTO a VALUES (52, 3, nullif(-1, 0), 43 / 8.0, 36.93, 'n7'); INSERT INTO b VALUES (56, 1, 0); INSERT INTO t VALUES (1, 'name 1') ON CONFLICT (k) DO UPDATE SET name = excluded.name
INSERT INTO commits VALUES (13); INSERT INTO a VALUES (55, 2, nullif(3, 0), 87 / 8.0, 40.71, 'n19'), (56, 3, nullif(-3, 0), 88 / 8.0, 43.75, 'n12'), (58, 1, nullif(7, 0), 26 / 8.0, 35.21, 'n8'), (57, 2, nullif(0, 0), 86 / 8.0, 7.53, 'n10'); INSERT INTO b VALUES (64, 3, 7), (66, 2, 4), (67, 2, 0); INSERT INTO capped VALUES (repeat('x', 1201)); INSERT INTO t VALUES (1, 'name 2') ON CONFLICT (k) DO UPDATE SET name = excluded.name; DELETE FROM t WHERE k = 8
INSERT INTO commits VALUES (14); INSERT INTO a VALUES (65, 2, nullif(1, 0), 2 / 8.0, 41.16, 'n2'); INSERT INTO b VALUES (69, 0, 1); INSERT INTO capped VALUES (repeat('x', 500)); INSERT INTO t VALUES (4, 'name 0') ON CONFLICT (k) DO UPDATE SET name = excluded.name
CHECKPOINT
INSERT INTO commits VALUES (15); INSERT INTO a VALUES (67, 3, nullif(5, 0), 87 / 8.0, 32.39, 'n4'), (69, 0, nullif(1, 0), 15 / 8.0, 3.9, 'n6'), (70, 1, nullif(7, 0), 87 / 8.0, 8.6, 'n14'), (74, 3, nullif(1, 0), 2 / 8.0, 42.51, 'n12'), (72, 0, nullif(-2, 0), 78 / 8.0, 5.31, 'n4'); INSERT INTO b VALUES (74, 0, 4)
