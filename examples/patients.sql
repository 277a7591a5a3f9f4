-- Patient monitoring: two signals at different rates, and alerts on a sustained anomaly and on silence.
--
--   aurora-sql serve --init examples/patients.sql
--   aurora-sql tail "TABLE alerts"
--
-- The first alert comes after about half a minute. The script may be run again at each start.

CREATE TABLE IF NOT EXISTS patients (bed int PRIMARY KEY, name text, max_pulse int);
INSERT INTO patients VALUES (1, 'Ada', 120), (2, 'Boris', 120), (3, 'Chen', 130), (4, 'Dara', 120) ON CONFLICT DO NOTHING;

-- The slack lets the rows of several devices overtake one another. The idle_timeout keeps time
-- moving if every device falls silent, so that silence can raise an alert even then.
CREATE STREAM IF NOT EXISTS pulse (bed int, ts timestamptz, bpm float8)
  WITH (event_time = ts, slack = '2 seconds', idle_timeout = '5 seconds', retention = '1 hour');
CREATE STREAM IF NOT EXISTS oxygen (bed int, ts timestamptz, spo2 float8)
  WITH (event_time = ts, slack = '2 seconds', idle_timeout = '5 seconds', retention = '1 hour');

-- Each bed's pulse is read about four times a second, so n / 16 is the time in seconds. In every two
-- minutes, bed 2 races for 30 seconds, and bed 1 has a spike of 3 seconds that deserves no alert.
CREATE SOURCE IF NOT EXISTS pulse_monitors INTO pulse
FROM generator WITH (rate = 16, sources = 4, arrivals = 'normal', seed = 1) AS
SELECT source, now(), random_walk(75, 1, 60, 95) + CASE
  WHEN source = 2 AND n / 16 % 120 BETWEEN 10 AND 39 THEN 70
  WHEN source = 1 AND n / 16 % 120 BETWEEN 20 AND 22 THEN 70
  ELSE 0 END;

-- Oxygen is read once a second. The clip falls off bed 4's finger after 45 readings. To put it back:
--   ALTER SOURCE loose_oximeter SET (rows = off);
CREATE SOURCE IF NOT EXISTS oximeters INTO oxygen FROM generator WITH (rate = 3, sources = 3, seed = 2) AS
SELECT source, now(), random_walk(97, 0.3, 94, 100);
CREATE SOURCE IF NOT EXISTS loose_oximeter INTO oxygen FROM generator WITH (rate = 1, rows = 45, seed = 3) AS
SELECT 4, now(), random_walk(97, 0.3, 94, 100);

-- Resample aligns the signals: each oxygen reading gets the pulse as it was at that very instant.
CREATE STREAM IF NOT EXISTS vitals WITH (retention = '1 hour') AS
SELECT o.bed, o.ts, o.spo2, interpolate(p.bpm) AS bpm
FROM oxygen o RESAMPLE JOIN pulse p ON p.bed = o.bed WITHIN '2 seconds';

-- Sustained means that even the lowest pulse of 15 seconds is over the patient's limit.
CREATE STREAM IF NOT EXISTS racing AS
SELECT window_end, v.bed, min(bpm) AS lowest
FROM vitals v JOIN patients p ON p.bed = v.bed
GROUP BY v.bed, max_pulse
WINDOW SLIDE (SIZE '15 seconds', ADVANCE '5 seconds')
HAVING min(bpm) > max_pulse AND count(*) >= 10;

-- FILL sends a bed's empty windows too, for ten minutes after its last reading.
CREATE STREAM IF NOT EXISTS silent AS
SELECT window_end, bed
FROM oxygen
GROUP BY bed
WINDOW TUMBLE (SIZE '10 seconds', FILL '10 minutes')
HAVING count(*) = 0;

CREATE STREAM IF NOT EXISTS alerts AS
SELECT window_end AS ts, bed, 'pulse over ' || floor(lowest) || ' for 15 seconds' AS problem FROM racing
UNION ALL
SELECT window_end, bed, 'no oxygen reading for 10 seconds' FROM silent;
