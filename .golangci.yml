version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - musttag
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions: ["(*aurora-sql/conformance/testbed.Conn).Refuse"] # it has checked the error that it gives
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
    # These rules are the layers of docs/architecture.md, lowest first. Each says which of the project's packages
    # a folder may import. Tests may import anything.
    depguard:
      rules:
        base:
          files: ["${config-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny: &project
            - pkg: aurora-sql/
              desc: imports point down the layers in docs/architecture.md
          allow:
            - aurora-sql/internal/base/
        value:
          files: ["${config-path}/internal/value/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
        format:
          files: ["${config-path}/internal/format/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/internal/format
        graph:
          files: ["${config-path}/graph/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
        storage:
          files: ["${config-path}/internal/storage/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/
        window:
          files: ["${config-path}/window/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/keys
            - aurora-sql/internal/storage/retention
            - aurora-sql/internal/storage/rowstore
            - aurora-sql/internal/storage/state
        # Functions and operators may hold state, but know nothing of the log.
        function:
          files: ["${config-path}/internal/function/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/keys
            - aurora-sql/internal/storage/retention
            - aurora-sql/internal/storage/rowstore
            - aurora-sql/internal/storage/state
            - aurora-sql/internal/function/
        boxes:
          files: ["${config-path}/boxes/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/keys
            - aurora-sql/internal/storage/retention
            - aurora-sql/internal/storage/rowstore
            - aurora-sql/internal/storage/state
            - aurora-sql/internal/function/
            - aurora-sql/window
            - aurora-sql/boxes
        catalog:
          files: ["${config-path}/catalog/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph/expr
            - aurora-sql/internal/storage/retention
            - aurora-sql/catalog
        sqlfront:
          files: ["${config-path}/sqlfront/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/sqlfront
        pgwire:
          files: ["${config-path}/pgwire/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
        translate:
          files: ["${config-path}/translate/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/keys
            - aurora-sql/internal/storage/retention
            - aurora-sql/internal/function/
            - aurora-sql/catalog
            - aurora-sql/sqlfront
            - aurora-sql/translate
        exec:
          files: ["${config-path}/exec/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/
            - aurora-sql/internal/function/
            - aurora-sql/window
            - aurora-sql/boxes
            - aurora-sql/catalog
            - aurora-sql/exec
        connector:
          files: ["${config-path}/internal/connector/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/
            - aurora-sql/internal/function/
            - aurora-sql/catalog
            - aurora-sql/sqlfront
            - aurora-sql/translate
            - aurora-sql/exec
            - aurora-sql/internal/format
            - aurora-sql/internal/connector
        backend:
          files: ["${config-path}/internal/backend/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/storage/
            - aurora-sql/internal/function/
            - aurora-sql/catalog
            - aurora-sql/sqlfront
            - aurora-sql/pgwire
            - aurora-sql/translate
            - aurora-sql/exec
            - aurora-sql/internal/format
            - aurora-sql/internal/connector
            - aurora-sql/internal/backend/
        editor:
          files: ["${config-path}/internal/editor/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/graph
            - aurora-sql/internal/function/
            - aurora-sql/catalog
            - aurora-sql/sqlfront
            - aurora-sql/translate
            - aurora-sql/exec/monitor
            - aurora-sql/exec/rejects
            - aurora-sql/exec/stream
            - aurora-sql/internal/format
            - aurora-sql/internal/connector/driver
            - aurora-sql/internal/connector/kinds
            - aurora-sql/internal/backend/
            - aurora-sql/internal/editor/
            - aurora-sql/web
        server:
          files: ["${config-path}/internal/server/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/internal/storage/
            - aurora-sql/catalog
            - aurora-sql/pgwire
            - aurora-sql/internal/connector
            - aurora-sql/internal/backend/
            - aurora-sql/internal/editor/
            - aurora-sql/web
        # The client commands reach the server only through its protocol.
        client:
          files: ["${config-path}/internal/client/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/internal/value/
            - aurora-sql/internal/format
            - aurora-sql/sqlfront
            - aurora-sql/internal/client/
        cmd:
          files: ["${config-path}/cmd/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - aurora-sql/internal/base/
            - aurora-sql/catalog/access
            - aurora-sql/internal/client/
            - aurora-sql/internal/server
        # A new folder can import nothing of the project until it has a rule.
        unplaced:
          files:
            - $all
            - "!$test"
            - "!${config-path}/{graph,window,boxes,catalog,sqlfront,pgwire,translate,exec,cmd,bench,conformance}/**"
            - "!${config-path}/internal/{base,value,format,storage,function,connector,backend,editor,server,client}/**"
          list-mode: lax
          deny: *project

        # The rules below hold within layers.
        operators:
          files: ["${config-path}/boxes/**", "${config-path}/window/**", "!$test"]
          deny:
            - pkg: aurora-sql/internal/base/clock
              desc: an operator learns the time only from commits
        protocol:
          files: ["${config-path}/internal/{backend,editor}/**", "!${config-path}/internal/backend/wire/**", "!$test"]
          deny:
            - pkg: aurora-sql/pgwire
              desc: only package wire connects sessions to the protocol
            - pkg: aurora-sql/internal/backend/wire
              desc: only package server uses the adapter
        drawing:
          files: ["${config-path}/internal/editor/drawing/*.go", "!$test"]
          deny:
            - pkg: aurora-sql/exec
              desc: a drawing is checked and planned without running anything
            - pkg: aurora-sql/internal/backend/session
              desc: a drawing is checked and planned without running anything
  exclusions:
    presets: [std-error-handling]
    rules:
      # What the product stores or sends has declared field names. Code that only reads another's output needs none.
      - linters: [musttag]
        path: _test\.go|^examples/|^packaging/

formatters:
  enable: [gofmt, goimports]
