-- A stream keeps its rows unless it says otherwise, and the demo must not fill the disk.
CREATE STREAM readings (sensor text, ts timestamptz, temp float8) WITH (event_time = ts, retention = '10 minutes');

CREATE SOURCE sensors INTO readings FROM generator WITH (rate = 100, sources = 5, arrivals = 'poisson') AS
SELECT (ARRAY['attic', 'boiler', 'cellar', 'garage', 'kitchen'])[source], now(),
       round((random_walk(20, 0.2, 10, 30) + CASE source WHEN 2 THEN 45 ELSE 0 END + random_exponential(1))::numeric, 1);

CREATE STREAM averages WITH (retention = '10 minutes') AS
SELECT sensor, window_start, count(*) AS readings, round(avg(temp)::numeric, 1) AS temp
FROM readings
GROUP BY sensor
WINDOW TUMBLE (SIZE '1 second');

CREATE STREAM hot WITH (
  retention = '10 minutes', qos_latency = '0 ms:1, 200 ms:1, 2 s:0', qos_loss = '100:1, 50:0.8, 0:0', qos_value = 'temp 50:0.1, 80:1'
) AS
SELECT sensor, ts, temp FROM readings WHERE temp > 50;

CREATE MATERIALIZED VIEW latest WITH (change_retention = '10 minutes') AS
SELECT sensor, last(temp) AS temp, min(temp) AS low, max(temp) AS high, count(*) AS readings
FROM readings
GROUP BY sensor;
