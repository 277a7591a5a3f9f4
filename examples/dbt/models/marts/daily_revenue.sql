{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key=['day', 'shop_id']) }}

select day, shop_id, sum(amount) as revenue
from {{ ref('stg_sales') }}
{% if is_incremental() %}
where day >= (select coalesce(max(day), '-infinity') from {{ this }})
{% endif %}
group by day, shop_id
