// Package webhook posts a sink's rows to a URL, as JSON arrays.
package webhook

import (
	"context"
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/value/datetime"
)

// Kind declares the sink.
var Kind = &driver.Kind{
	Name:    "webhook",
	Sink:    &driver.Sink{End: driver.End{Options: options, Validate: validate, Probe: probe}, Run: run},
	Instead: "To receive webhooks, have them POST to /api/v1/streams/NAME/rows. That needs no source.",
}

var options = slices.Concat([]driver.Option{
	{Name: "url", Type: driver.Text, Required: true, Redact: driver.RedactURLAndQuery, Doc: "Where to post: `https://…` or `http://…`."},
	{Name: "headers", Type: driver.Password, Doc: "More headers, as a JSON object of strings, or as lines of `Name: value`."},
	{Name: "secret", Type: driver.Password, Doc: "The key with which requests are signed."},
	{Name: "batch_rows", Type: driver.Integer, Default: "1000", Min: 1, Max: 1_000_000, Doc: "The most rows in one request."},
	{Name: "batch_size", Type: driver.Size, Default: "1MB", Min: 1 << 10, Max: 64 << 20, Doc: "The greatest body of a request. A larger row is sent by itself."},
	{Name: "timeout", Type: driver.Duration, Default: "30 seconds", Min: datetime.Second / 10, Max: datetime.Hour, Doc: "How long a request may take before it is tried again."},
	{Name: "format", Type: driver.Choice, Default: "json", Choices: []string{"json"}, Doc: "The format of a row."},
	driver.KeyOption,
	driver.FieldNamesOption,
}, driver.TLSOptions)

func validate(spec *driver.Spec) error {
	if _, err := newTarget(spec.Options); err != nil {
		return err
	}
	_, err := message.NewEncoder(spec, "")
	return err
}

// probe sends no request, since a receiver may act on any.
func probe(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	t, err := newTarget(spec.Options)
	if err != nil {
		return driver.Findings{}, err
	}
	conn, err := t.Dial(ctx)
	if err == nil {
		conn.Close()
	}
	return driver.Findings{}, err
}
