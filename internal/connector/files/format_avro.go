package files

import (
	"context"
	"errors"
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/avro"
	"aurora-sql/internal/format/datum"
)

var avroFormat = &fileFormat{name: "avro", extension: ".avro", compressesItself: true, checkSource: checkAvro, read: readAvro, newWriter: newAvroWriter}

// avroCodecs has Avro's names for the values of the option compression.
var avroCodecs = map[string]string{"none": "null", "gzip": "deflate", "snappy": "snappy", "zstd": "zstandard"}

func checkAvro(spec *driver.Spec) error {
	switch {
	case spec.Options.Has("schema"):
		return driver.InvalidOption("schema", "does not apply to Avro files, which have their own")
	case spec.Options.Has(driver.MaxMessageOption.Name):
		return driver.InvalidOption(driver.MaxMessageOption.Name, "does not apply to Avro files, whose blocks have a limit of their own")
	case spec.Whole && spec.Options.Has("timestamp_unit"):
		return driver.InvalidOption("timestamp_unit", "does not apply to a source with AS SELECT")
	}
	return nil
}

func readAvro(ctx context.Context, r *reading) error {
	unpacked, err := r.unpacked()
	if err != nil {
		return err
	}
	settings := format.Settings{Zone: r.spec.Zone, TimestampUnit: format.TimeUnit(r.spec.Options.Text("timestamp_unit"))}
	in, err := avro.NewFileReader(unpacked, datum.Target{Columns: r.spec.Columns, Whole: r.spec.Whole, Settings: settings})
	for place := int64(1); err == nil; place++ {
		if err := r.moveTo(place); err != nil {
			return err
		}
		fault := in.Next(ctx, r.rows)
		switch bad, isBad := errors.AsType[*avro.BadRecord](fault); {
		case errors.Is(fault, io.EOF):
			return nil
		case fault != nil && !isBad:
			return fault
		case place <= r.progress.Records:
			r.rows.Reset()
			continue
		case isBad:
			r.reject(place, bad.JSON, bad.Cause)
		}
		err = r.advance(1)
	}
	return err
}

type avroWriter struct{ *avro.FileWriter }

func newAvroWriter(spec *driver.Spec, out io.Writer) (writer, error) {
	if err := checkAvro(spec); err != nil {
		return nil, err
	}
	w, err := avro.NewFileWriter(out, spec.Columns, avroCodecs[innerCompression(spec.Options)])
	return avroWriter{w}, err
}

func (w avroWriter) write(_ context.Context, chunk *driver.Chunk) error {
	return w.Write(chunk.Rows, 0, chunk.Len)
}

func (w avroWriter) size() int64 { return 0 }

func (w avroWriter) close() error { return w.Close() }
