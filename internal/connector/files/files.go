// Package files is the kind of connector that reads and writes files, in a directory of the server's machine or in S3.
//
// A source lists its place again and again, and keeps a record of how far it has read each file. That record is saved in
// the same commit as the rows. A sink writes a draft that no reader sees, commits its position together with the intent to
// publish that draft, and then publishes it in one step. A draft can be published only once, so doing so again after a
// crash does no harm, even if the file has been taken away meanwhile.
package files

import (
	"context"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/value/datetime"
)

// Kind declares the connector.
var Kind = &driver.Kind{
	Name: "files",
	Source: &driver.Source{
		End: driver.End{Options: sourceOptions, Validate: validateSource, Probe: probeSource, IsLocal: isLocal},
		Run: runSource,
	},
	Sink: &driver.Sink{
		End: driver.End{Options: sinkOptions, Validate: validateSink, Probe: probeSink, IsLocal: isLocal, Clean: clean},
		Run: runSink,
	},
}

var sourceOptions = slices.Concat(
	[]driver.Option{urlOption("The directory or the prefix: `file:///path` or `s3://bucket/prefix`. It may also name one file, or end in a pattern.")},
	formatOptions(message.SourceOptions),
	[]driver.Option{
		{Name: "poll", Type: driver.Duration, Default: "1 second", Min: 10 * datetime.Millisecond, Max: datetime.Day,
			Doc: "The pause between listings of the files."},
		{Name: "settle", Type: driver.Duration, Default: "5 seconds", Max: datetime.Day,
			Doc: "How long a local file that seems unfinished must stay unchanged before it is taken as it is."},
		driver.OnGapOption,
	},
	s3Options,
)

var sinkOptions = slices.Concat(
	[]driver.Option{urlOption("The directory or the prefix: `file:///path` or `s3://bucket/prefix`.")},
	formatOptions(message.SinkOptions),
	[]driver.Option{
		{Name: "compression", Type: driver.Choice, Choices: []string{"none", "gzip", "zstd", "snappy"},
			Doc: "By default it is `snappy` for Parquet and Avro, which compress their own parts. The others have `none`, and cannot have `snappy`."},
		{Name: "roll", Type: driver.Duration, Default: "30 seconds", Min: 10 * datetime.Millisecond, Max: datetime.Day,
			Doc: "A file is published this long after the commit of its first row."},
		{Name: "roll_size", Type: driver.Size, Default: "128MB", Min: 1 << 10, Max: 4 << 30,
			Doc: "A file is published sooner once it has reached this size."},
	},
	s3Options,
)

func urlOption(doc string) driver.Option {
	return driver.Option{Name: "url", Type: driver.Text, Required: true, Fixed: true, Redact: redactURL, Doc: doc}
}

// formatOptions adapts the options of messages to files.
func formatOptions(ofMessages []driver.Option) (list []driver.Option) {
	for _, option := range ofMessages {
		switch option.Name {
		case "format":
			option.Choices = lists.Map(formats, func(f *fileFormat) string { return f.name })
			option.Fixed, option.Doc = true, "The [format](#formats) of the files."
		case "envelope":
			option.Choices = []string{driver.NoEnvelope, driver.Debezium} // an upsert needs a key apart from its value
			option.Doc = "How a line of JSON [describes a change](envelopes.md)."
		case "header":
			option.Default, option.Fixed = "true", true
		case driver.MaxMessageOption.Name:
			option.Doc = "A larger line, message or value of Parquet is rejected."
		}
		// The records of a file have no keys, and do not name their schemas in a registry.
		if !strings.HasPrefix(option.Name, "key_") && !strings.HasPrefix(option.Name, "registry") {
			list = append(list, option)
		}
	}
	return list
}

func validateSource(spec *driver.Spec) error {
	place, err := parseLocation(spec.Options)
	if err != nil {
		return err
	}
	if _, err := place.selection(); err != nil {
		return err
	}
	if !place.isLocal() && spec.Options.Has("settle") {
		return driver.InvalidOption("settle", "does not apply to S3, whose objects appear whole")
	}
	f, err := chooseFormat(spec.Options)
	if err != nil {
		return err
	}
	return f.checkSource(spec)
}

func validateSink(spec *driver.Spec) error {
	place, err := parseLocation(spec.Options)
	if err != nil {
		return err
	}
	if place.hasPattern() {
		return driver.InvalidOption("url", "cannot have a pattern for a sink").WithHint("Write %%2A for * and %%5B for [ in a name.")
	}
	f, err := chooseFormat(spec.Options)
	if err != nil {
		return err
	}
	return f.checkSink(spec)
}

func probeSource(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return driver.Findings{}, withStore(spec, func(s store) error { return s.checkReadable(ctx) })
}

func probeSink(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return driver.Findings{}, withStore(spec, func(s store) error { return s.checkWritable(ctx) })
}

func clean(ctx context.Context, spec *driver.Spec) error {
	err := withStore(spec, func(s store) error { return s.discardDrafts(ctx, spec.Identity) })
	if sqlerr.Is(err, sqlerr.UndefinedFile) {
		return nil // the bucket has gone, and its uploads with it
	}
	return err
}
