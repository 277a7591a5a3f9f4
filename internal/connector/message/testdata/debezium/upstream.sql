CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE things (
  id int PRIMARY KEY, name text NOT NULL, small smallint, big bigint, yes boolean, single real, double float8,
  price numeric(12,2), wide numeric(40,10), free numeric, day date, clock time, clock3 time(3), local timestamp, local3 timestamp(3),
  instant timestamptz, span interval, doc jsonb, code uuid, blob bytea, feeling mood, counts int[], days date[], prices numeric(6,2)[],
  tags text[], level int DEFAULT 7, essay text
);
ALTER TABLE things ALTER essay SET STORAGE EXTERNAL, ALTER blob SET STORAGE EXTERNAL, ALTER doc SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL, ALTER counts SET STORAGE EXTERNAL;
CREATE TABLE toast (id int PRIMARY KEY, n int, essay text, blob bytea, doc jsonb, tags text[], counts int[], bigs bigint[], codes uuid[]);
ALTER TABLE toast ALTER essay SET STORAGE EXTERNAL, ALTER blob SET STORAGE EXTERNAL, ALTER doc SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL, ALTER counts SET STORAGE EXTERNAL, ALTER bigs SET STORAGE EXTERNAL, ALTER codes SET STORAGE EXTERNAL;
INSERT INTO things VALUES (1, 'žluť "q"', -3, 9007199254740993, true, 1.1, 0.1, -1234.50, 123456789012345678901234567890.0123456789, 3.14159,
  '2024-02-29', '13:14:15.123456', '01:02:03.456', '2024-02-29 13:14:15.123456', '1969-12-31 23:59:59.999', '2024-02-29 13:14:15.123456+02', '2 days 03:04:05.678901',
  '{"a": [1, null]}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\x00ff10', 'glad', '{1,NULL,3}', '{2024-01-01}', '{1.50,-0.01}', '{a,"b c"}', 1, 'short');

-- Debezium starts here, and takes its snapshot.
INSERT INTO things (id, name, level) VALUES (2, 'nulls', NULL);
INSERT INTO things (id, name, single, double, day, local, instant) VALUES (3, 'odd', 'NaN', '-Infinity', '0044-03-15 BC', 'infinity', '-infinity');
UPDATE things SET name = 'renamed' WHERE id = 2;
UPDATE things SET id = 4 WHERE id = 2;
DELETE FROM things WHERE id = 3;
ALTER TABLE things REPLICA IDENTITY FULL;
UPDATE things SET small = 5 WHERE id = 4;
DELETE FROM things WHERE id = 4;
TRUNCATE things;
INSERT INTO toast SELECT 1, 1, repeat('x', 2100), repeat('y', 2100)::bytea, to_jsonb(repeat('z', 2100)), ARRAY[repeat('t', 2100)], array_fill(1, '{530}'), array_fill(2::int8, '{270}'), array_fill('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, '{135}');
UPDATE toast SET n = 2;
UPDATE toast SET id = 2;
