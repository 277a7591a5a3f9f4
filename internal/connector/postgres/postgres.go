// Package postgres is the kind of connector that reaches PostgreSQL. Package mirror is its source, package sink is its
// sink, and both open their sessions with package connect.
package postgres

import (
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/mirror"
	"aurora-sql/internal/connector/postgres/sink"
)

// Kind is postgres.
var Kind = &driver.Kind{Name: "postgres", Source: mirror.Source, Sink: sink.Sink}
