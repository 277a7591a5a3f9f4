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
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: each rule lists what a layer must know nothing of.
    depguard:
      rules:
        pgwire:
          files: ["**/pgwire/*.go"]
          deny:
            - pkg: aurora-sql/sqlfront
            - pkg: aurora-sql/translate
            - pkg: aurora-sql/boxes
            - pkg: aurora-sql/exec
            - pkg: aurora-sql/catalog
            - pkg: aurora-sql/graph
        sqlfront:
          files: ["**/sqlfront/*.go"]
          deny:
            - pkg: aurora-sql/catalog
            - pkg: aurora-sql/pgwire
            - pkg: aurora-sql/graph
        translate:
          files: ["**/translate/*.go", "**/translate/rewrite/*.go"]
          deny:
            - pkg: aurora-sql/boxes
            - pkg: aurora-sql/exec
            - pkg: aurora-sql/pgwire
            - pkg: aurora-sql/internal/storage/commitlog
        boxes:
          files: ["**/boxes/*.go", "**/window/*.go", "**/boxes/parallel/*.go"]
          deny:
            - pkg: aurora-sql/sqlfront
            - pkg: aurora-sql/translate
            - pkg: aurora-sql/exec
            - pkg: aurora-sql/catalog
            - pkg: aurora-sql/pgwire
            - pkg: aurora-sql/internal/storage/commitlog
            - pkg: aurora-sql/internal/base/clock
        exec:
          files: ["**/exec/*.go"]
          deny:
            - pkg: aurora-sql/sqlfront
            - pkg: aurora-sql/translate
            - pkg: aurora-sql/pgwire
        drawing:
          files: ["**/internal/editor/drawing/*.go"]
          deny:
            - pkg: aurora-sql/pgwire
            - pkg: aurora-sql/exec
            - pkg: aurora-sql/internal/backend/session
            - pkg: aurora-sql/internal/editor/api
            - pkg: aurora-sql/internal/editor/drafts
        catalog:
          files: ["**/catalog/*.go"]
          deny:
            - pkg: aurora-sql/pgwire
            - pkg: aurora-sql/exec
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
