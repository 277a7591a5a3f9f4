package files

import (
	"cmp"
	"context"
	"errors"
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format/parquet"
)

var parquetFormat = &fileFormat{
	name: "parquet", extension: ".parquet", compressesItself: true, read: readParquet,
	checkSource: func(*driver.Spec) error { return nil },
	newWriter: func(spec *driver.Spec, out io.Writer) (writer, error) {
		return parquetWriter{parquet.NewWriter(out, spec.Columns, spec.Zone, innerCompression(spec.Options))}, nil
	},
}

// readParquet does not go by the file's extension, since names such as part.gz.parquet and part.parquet.gz are both given to
// files whose pages are compressed.
func readParquet(ctx context.Context, r *reading) error {
	file, err := parquet.Open(r, r.size)
	if err != nil {
		return err
	}
	options := parquet.Options{Columns: r.spec.Columns, Whole: r.spec.Whole, Zone: r.spec.Zone, MaxValue: int(r.maxMessage), Hold: r.hold}
	in, err := file.Read(options, r.progress.Records)
	for err == nil && ctx.Err() == nil {
		place := r.progress.Records + 1
		rows, fault := in.Next()
		switch bad, isBad := errors.AsType[*parquet.BadRow](fault); {
		case isBad:
			r.reject(place, bad.JSON, bad.Cause)
			err = r.advance(1)
		case errors.Is(fault, io.EOF):
			return nil
		case fault != nil:
			return fault
		default:
			if err = r.add(rows, place); err == nil {
				err = r.advance(int64(rows.Len))
			}
		}
	}
	return cmp.Or(err, ctx.Err())
}

type parquetWriter struct{ *parquet.Writer }

func (w parquetWriter) write(_ context.Context, chunk *driver.Chunk) error {
	return w.Write(chunk.Train)
}

func (w parquetWriter) size() int64 { return w.Size() }

func (w parquetWriter) close() error { return w.Close() }
