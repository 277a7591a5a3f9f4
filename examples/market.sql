-- Market data: bars, trades matched to the quote that stood, the busiest symbols, and a price board.
--
--   aurora-sql serve --init examples/market.sql
--   aurora-sql tail "TABLE bars"
--
-- The script may be run again at each start.

CREATE STREAM IF NOT EXISTS quotes (symbol text, ts timestamptz, mid numeric(10, 2), spread numeric(10, 2))
  WITH (event_time = ts, retention = '1 hour');
CREATE STREAM IF NOT EXISTS orders (symbol text, ts timestamptz, side text, shares int)
  WITH (event_time = ts, retention = '1 hour');

-- Each of a generator's sources has a random walk of its own: here, a symbol's price.
CREATE SOURCE IF NOT EXISTS exchange INTO quotes FROM generator WITH (rate = 200, sources = 4, arrivals = 'poisson', seed = 1) AS
SELECT (ARRAY['ACME', 'BOLT', 'CRUX', 'DYNE'])[source], now(),
       random_walk(50 * source, 0.05, 1, 1000), 0.02 * (1 + floor(random_exponential(1)));

CREATE SOURCE IF NOT EXISTS brokers INTO orders FROM generator WITH (rate = 40, sources = 4, arrivals = 'poisson', seed = 2) AS
SELECT (ARRAY['ACME', 'BOLT', 'CRUX', 'DYNE'])[source], now(),
       CASE WHEN random() < 0.5 THEN 'buy' ELSE 'sell' END, 100 * (1 + floor(random_exponential(2)));

-- ASOF gives each order the last quote at or before it. A buyer pays the ask, and a seller gets the bid.
CREATE STREAM IF NOT EXISTS trades WITH (retention = '1 hour') AS
SELECT o.symbol, o.ts, side, shares, round(mid + CASE side WHEN 'buy' THEN spread ELSE -spread END / 2, 2) AS price
FROM orders o ASOF JOIN quotes q ON q.symbol = o.symbol AND q.ts <= o.ts WITHIN '5 seconds';

-- first() and last() go by time.
CREATE STREAM IF NOT EXISTS bars AS
SELECT window_start, symbol, first(price) AS open, max(price) AS high, min(price) AS low, last(price) AS close,
       sum(shares) AS volume, round(sum(price * shares) / sum(shares), 2) AS vwap
FROM trades
GROUP BY symbol
WINDOW TUMBLE (SIZE '5 seconds');

-- A rank within a window is final as soon as the window closes.
CREATE STREAM IF NOT EXISTS busiest AS
SELECT window_start, symbol, volume
FROM (SELECT *, row_number() OVER (PARTITION BY window_start ORDER BY volume DESC, symbol) AS place FROM bars) AS ranked
WHERE place = 1;

-- A row for each symbol, kept current with every trade.
CREATE MATERIALIZED VIEW IF NOT EXISTS board AS
SELECT symbol, last(price) AS price, round(100 * (last(price) / first(price) - 1), 2) AS change_percent, sum(shares) AS volume
FROM trades
GROUP BY symbol;
