{{ config(materialized='materialized_view', indexes=[{'columns': ['shop_id'], 'unique': false}]) }}

select shop_id, count(*) as sales, sum(quantity) as items
from {{ source('live', 'sales') }}
group by shop_id
