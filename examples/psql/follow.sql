-- Writes rows, reads a result that never ends, and stops.
--
--   psql -h 127.0.0.1 -p 5454 -U aurora -qAt -F ' ' -f follow.sql
\set ON_ERROR_STOP on
CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8);
INSERT INTO temps VALUES ('attic', 20.5), ('cellar', 11.5), ('attic', 21.5);

-- At the prompt, \set FETCH_COUNT 1 \pset pager off does this for every SELECT, and Ctrl-C stops it.
BEGIN;
DECLARE warm CURSOR FOR SELECT sensor, temp FROM temps WHERE temp > 15 SINCE BEGINNING;
FETCH 2 FROM warm;
COMMIT;

DROP STREAM temps;
