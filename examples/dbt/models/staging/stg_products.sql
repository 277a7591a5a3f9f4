select product_id, name, category, (price_cents / 100.0)::numeric(8, 2) as price
from {{ ref('products') }}
