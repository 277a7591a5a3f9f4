{{ config(materialized='incremental', incremental_strategy='append', on_schema_change='sync_all_columns') }}

select sale_id, shop_id, product_id, quantity, amount, sold_at
from {{ ref('stg_sales') }}
{% if is_incremental() %}
where sale_id > (select coalesce(max(sale_id), 0) from {{ this }})
{% endif %}
