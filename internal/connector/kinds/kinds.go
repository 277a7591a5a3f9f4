// Package kinds lists the kinds of outside system that sources and sinks can reach.
package kinds

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/files"
	"aurora-sql/internal/connector/kafka"
	"aurora-sql/internal/connector/mqtt"
	"aurora-sql/internal/connector/nats"
	"aurora-sql/internal/connector/postgres"
	"aurora-sql/internal/connector/webhook"
)

// All has a line for each kind.
var All = []*driver.Kind{
	files.Kind,
	kafka.Kind,
	mqtt.Kind,
	nats.Kind,
	postgres.Kind,
	webhook.Kind,
}

// Find gives a kind by its name, or nil.
func Find(name catalog.Driver) *driver.Kind {
	for _, kind := range All {
		if kind.Name == name {
			return kind
		}
	}
	return nil
}

// EndOf gives the declaration behind a source or a sink. It is nil for those that stay within the server.
func EndOf(connector *catalog.Relation) *driver.End {
	switch kind := Find(connector.Connector.Driver); {
	case kind == nil:
		return nil
	case connector.Kind == catalog.Source:
		return &kind.Source.End
	default:
		return &kind.Sink.End
	}
}
