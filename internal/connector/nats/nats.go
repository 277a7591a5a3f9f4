// Package nats reads and writes the streams of NATS JetStream.
//
// A source keeps its place by itself, as the stream's sequence number, and so needs no durable consumer and no
// acknowledgements. A sink names each message by its place in the log, and learns from the stream how far it has got.
package nats

import (
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// Kind declares the source and the sink.
var Kind = &driver.Kind{
	Name: "nats",
	Source: &driver.Source{
		End: driver.End{Options: sourceOptions, Validate: validateSource, Probe: probeSource, Clean: removeConsumer},
		Run: runSource,
	},
	Sink: &driver.Sink{
		End: driver.End{Options: sinkOptions, Validate: validateSink, Probe: probeSink},
		Run: runSink,
	},
}

var (
	urlOption = driver.Option{Name: "url", Type: driver.Text, Required: true, Redact: driver.RedactURL,
		Doc: "The server: `nats://host:4222`, or `tls://host:4222` for TLS. Several, separated by commas, are tried in turn."}
	credentialOptions = slices.Concat(driver.LoginOptions, []driver.Option{
		{Name: "token", Type: driver.Password, Doc: "A token, in place of a user and a password."},
		{Name: "creds", Type: driver.Password, Doc: "The text of a `.creds` file, which has a user's JWT and seed."},
	})

	sourceOptions = slices.Concat([]driver.Option{
		urlOption,
		{Name: "subject", Type: driver.Text, Fixed: true, Doc: "The subject to read. It may have the wildcards `*` and `>`. By default the whole stream is read."},
		{Name: "stream", Type: driver.Text, Fixed: true, Doc: "The stream. By default it is the one that has the subject."},
		driver.StartOption, driver.OnGapOption, driver.IdleAfterOption,
	}, credentialOptions, driver.TLSOptions, message.SourceOptions)

	sinkOptions = slices.Concat([]driver.Option{
		urlOption,
		{Name: "subject", Type: driver.Text, Required: true, Doc: "The subject to publish to."},
		{Name: "stream", Type: driver.Text, Doc: "The stream that must have the subject. By default any will do."},
	}, credentialOptions, driver.TLSOptions, message.SinkOptions)
)
