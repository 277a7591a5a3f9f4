// Package kafka reads and writes the topics of Apache Kafka.
//
// A source keeps its offsets with its rows, and joins no consumer group. It sends its own fetch requests, because their
// answers tell what a consumer hides: that a partition has been read to its end, and that the broker is there to say so.
// It also reads the records where they lie in those answers, with no allocation for each.
// A sink writes in Kafka's transactions, each of which also stores how far it has got.
package kafka

import (
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// Kind declares the source and the sink.
var Kind = &driver.Kind{
	Name: "kafka",
	Source: &driver.Source{
		End: driver.End{Options: sourceOptions, Validate: validateSource, Probe: probeSource},
		Run: runSource,
	},
	Sink: &driver.Sink{
		End:          driver.End{Options: sinkOptions, Validate: validateSink, Probe: probeSink, Clean: removeGroup},
		DeletesByKey: true,
		Run:          runSink,
	},
}

var (
	brokersOption = driver.Option{Name: "brokers", Type: driver.Text, Required: true, Redact: driver.RedactURL,
		Doc: "Some brokers of the cluster, as `host:port`, separated by commas."}
	securityOptions = slices.Concat([]driver.Option{
		{Name: "sasl", Type: driver.Choice, Choices: []string{"plain", "scram-sha-256", "scram-sha-512"}, Doc: "The SASL mechanism, if the brokers ask for a user."},
		{Name: "user", Type: driver.Text, Doc: "The user's name, for SASL."},
		{Name: "password", Type: driver.Password, Doc: "The user's password."},
		{Name: "tls", Type: driver.Boolean, Doc: "Whether to use TLS. By default it is used only if one of the next three options is given."},
	}, driver.TLSOptions)

	sourceOptions = slices.Concat([]driver.Option{
		brokersOption,
		{Name: "topic", Type: driver.Text, Required: true, Fixed: true, Doc: "The topic, or several separated by commas."},
		driver.StartOption,
		{Name: "group", Type: driver.Text, Doc: "The consumer group to which the offsets are copied. By default it is `aurora-sql.` and the source's name."},
		driver.OnGapOption, driver.IdleAfterOption,
	}, securityOptions, message.SourceOptions)

	sinkOptions = slices.Concat([]driver.Option{
		brokersOption,
		{Name: "topic", Type: driver.Text, Required: true, Fixed: true, Doc: "The topic."},
		{Name: "compression", Type: driver.Choice, Default: "lz4", Choices: []string{"none", "gzip", "snappy", "lz4", "zstd"}, Doc: "How batches of records are compressed."},
	}, securityOptions, message.SinkOptions)
)
