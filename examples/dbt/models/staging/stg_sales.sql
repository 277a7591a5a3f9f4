select sale_id, shop_id, product_id, quantity, sold_at, sold_at::date as day, quantity * price as amount
from {{ source('history', 'sales') }}
join {{ ref('stg_products') }} using (product_id)
