models:
  - name: stg_products
    columns:
      - name: product_id
        data_tests: [unique, not_null]
      - name: category
        data_tests:
          - accepted_values:
              arguments: { values: [bread, pastry, cake] }

  - name: product_totals
    description: What each product has sold, as of the last run.
    config:
      contract: { enforced: true }
    columns:
      - name: product_id
        data_type: integer
        constraints: [{ type: primary_key }]
      - name: name
        data_type: text
        constraints: [{ type: not_null }]
      - name: quantity
        data_type: bigint
        constraints: [{ type: check, expression: quantity > 0 }]
      - name: revenue
        data_type: numeric(12, 2)
        description: At today's prices.

  - name: sales_archive
    description: Every sale, at the price that it had when a run first saw it.
    columns:
      - name: sale_id
        data_tests: [unique, not_null]
      - name: product_id
        data_tests:
          - relationships:
              arguments: { to: ref('products'), field: product_id }

  - name: shop_totals
    description: What each shop has sold, up to this moment.
    columns:
      - name: shop_id
        data_tests:
          - unique
          - relationships:
              arguments: { to: ref('shops'), field: shop_id }
