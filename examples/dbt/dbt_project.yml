name: bakery
profile: bakery

flags:
  send_anonymous_usage_stats: false

models:
  bakery:
    staging:
      +materialized: view
      +schema: staging
    marts:
      +materialized: table
      +persist_docs: { relation: true, columns: true }
