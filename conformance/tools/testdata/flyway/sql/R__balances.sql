CREATE OR REPLACE VIEW balances AS
SELECT name, sum(amount) FROM accounts JOIN entries ON account_id = accounts.id GROUP BY name;
