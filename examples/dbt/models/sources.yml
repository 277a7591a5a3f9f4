sources:
  # The stream itself, for materialized views, which follow it.
  - name: live
    schema: public
    tables:
      - name: sales
  # The rows that it has stored so far, for models that are computed at each run.
  - name: history
    tables:
      - name: sales
