{{ config(indexes=[{'columns': ['product_id'], 'unique': true}]) }}

select product_id, name, sum(quantity) as quantity, sum(amount) as revenue
from {{ ref('stg_sales') }}
join {{ ref('stg_products') }} using (product_id)
group by product_id, name
