-- The stream that the project reads, with a morning's sales. dbt leaves its sources to others.
CREATE STREAM IF NOT EXISTS sales (sale_id bigint, shop_id int, product_id int, quantity int, sold_at timestamptz);

INSERT INTO sales VALUES
    (1, 1, 1, 2, '2030-01-01 07:05+00'),
    (2, 1, 2, 6, '2030-01-01 07:20+00'),
    (3, 2, 1, 1, '2030-01-01 08:10+00'),
    (4, 2, 3, 1, '2030-01-01 09:45+00');
