CREATE TYPE account_kind AS ENUM ('asset', 'debt');
CREATE TYPE address AS (street text, city text);
CREATE SEQUENCE account_numbers START 100;
CREATE TABLE accounts (id int PRIMARY KEY DEFAULT nextval('account_numbers'), name text NOT NULL UNIQUE, kind account_kind);
CREATE FUNCTION with_tax(amount numeric) RETURNS numeric LANGUAGE sql AS $$ SELECT amount * 1.25 $$;
INSERT INTO accounts (name, kind) VALUES ('Cash', 'asset');
