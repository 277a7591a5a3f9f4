CREATE TABLE entries (id bigserial PRIMARY KEY, account_id int REFERENCES accounts);
ALTER TABLE entries ADD amount numeric(10, 2) NOT NULL;
CREATE INDEX ON entries (account_id);
INSERT INTO entries (account_id, amount) VALUES (100, with_tax(10));

CREATE STREAM payments (account text, amount int);
CREATE MATERIALIZED VIEW payment_totals AS SELECT account, sum(amount) FROM payments GROUP BY account;
INSERT INTO payments VALUES ('Cash', 1), ('Cash', 2);
