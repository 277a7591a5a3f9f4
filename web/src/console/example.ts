/** A first network, for a server that has nothing yet. */
export const exampleScript = `CREATE STREAM readings (sensor text, ts timestamptz, temp float8) WITH (retention = '1 hour');

-- Made-up rows, twenty a second.
CREATE SOURCE sensors INTO readings FROM generator WITH (rate = 20, sources = 4) AS
SELECT 's' || source, now(), random_walk(20, 0.5, 0, 40);

-- A query that keeps running. See it under Network.
CREATE STREAM averages AS
SELECT sensor, window_start, avg(temp) AS temp FROM readings GROUP BY sensor WINDOW TUMBLE (SIZE '1 second');

SELECT * FROM averages;
`;
