// Package mqtt reads and writes the topics of an MQTT 5 broker.
//
// It takes the packets from paho, but not the client. That reads a message of any size into memory, sends acknowledgements
// on a timer, and cannot store a session's state in the same commit as the rows.
package mqtt

import (
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// Kind declares the source and the sink.
var Kind = &driver.Kind{
	Name: "mqtt",
	Source: &driver.Source{
		End: driver.End{Options: sourceOptions, Validate: validateSource, Probe: probeSource, Clean: endSession},
		Run: runSource,
	},
	Sink: &driver.Sink{
		End: driver.End{Options: sinkOptions, Validate: validateSink, Probe: probeSink},
		Run: runSink,
	},
}

var (
	urlOption = driver.Option{Name: "url", Type: driver.Text, Required: true, Redact: driver.RedactURLAndQuery,
		Doc: "The broker: `mqtt://host:1883` or `mqtts://host:8883`, or over WebSocket `ws://host/path` or `wss://host/path`."}
	clientOption = driver.Option{Name: "client_id", Type: driver.Text, Fixed: true,
		Doc: "The name by which the broker knows the connector. No other client may use it. By default it is `aurora` and 16 digits of the connector's own."}

	sourceOptions = slices.Concat([]driver.Option{
		urlOption,
		{Name: "topic", Type: driver.Text, Required: true, Fixed: true, Doc: "The topic to subscribe to. It may have the wildcards `+` and `#`."},
		{Name: "qos", Type: driver.Integer, Default: "1", Max: 2, Doc: "0 for at most once, 1 for at least once, or 2 for exactly once."},
		clientOption, driver.OnGapOption, driver.IdleAfterOption,
	}, driver.LoginOptions, driver.TLSOptions, message.SourceOptions)

	sinkOptions = slices.Concat([]driver.Option{
		urlOption,
		{Name: "topic", Type: driver.Text, Required: true, Doc: "The topic to publish to."},
		{Name: "qos", Type: driver.Integer, Default: "1", Max: 2, Doc: "The quality of service with which messages are published."},
		{Name: "retain", Type: driver.Boolean, Default: "false", Doc: "Whether the broker keeps the last message for clients that subscribe later."},
		clientOption,
	}, driver.LoginOptions, driver.TLSOptions, message.SinkOptions)
)
