{{ config(materialized='incremental', incremental_strategy='merge', unique_key='shop_id') }}

select distinct on (shop_id) shop_id, sale_id, sold_at
from {{ ref('stg_sales') }}
{% if is_incremental() %}
where sale_id > (select coalesce(max(sale_id), 0) from {{ this }})
{% endif %}
order by shop_id, sale_id desc
