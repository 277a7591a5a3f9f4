bakery:
  target: dev
  outputs:
    dev:
      type: postgres
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5454') | int }}"
      user: "{{ env_var('PGUSER', 'aurora') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: aurora
      schema: bakery
      threads: 4
