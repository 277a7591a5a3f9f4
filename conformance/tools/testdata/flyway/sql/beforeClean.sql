-- Flyway takes a stream for a table, and DROP TABLE does not drop one.
DROP STREAM IF EXISTS payments CASCADE;
