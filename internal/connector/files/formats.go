package files

import (
	"cmp"
	"context"
	"io"
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/format/compression"
)

// fileFormat declares a format of files.
type fileFormat struct {
	name, extension string
	// compressesItself says that the option compression applies to parts of the file, which has no extension for it.
	compressesItself bool

	// checkSource says what is wrong with a source's options.
	checkSource func(*driver.Spec) error
	// read passes on the records of a file that follow its progress. The file is blamed for any error, unless that
	// came from the reading itself or is marked by format.Unavailable.
	read      func(context.Context, *reading) error
	newWriter func(*driver.Spec, io.Writer) (writer, error)
}

// writer writes the rows of one file.
type writer interface {
	write(context.Context, *driver.Chunk) error
	// size is about that of the file so far, with what the writer holds back, or 0 if that is little.
	size() int64
	close() error
}

var formats = []*fileFormat{
	lineFormat("json", ".json"), lineFormat("csv", ".csv"), avroFormat, protobufFormat, lineFormat("text", ".txt"), bytesFormat, parquetFormat,
}

func chooseFormat(options driver.Options) (*fileFormat, error) {
	f := formats[slices.IndexFunc(formats, func(f *fileFormat) bool { return f.name == options.Text("format") })]
	if options.Envelope() != driver.NoEnvelope && f.name != "json" {
		return nil, driver.InvalidOption("envelope", "applies only to files of the format json")
	}
	return f, message.CheckOptions(options)
}

// innerCompression is that of a format which compresses itself.
func innerCompression(options driver.Options) string {
	return cmp.Or(options.Text("compression"), "snappy")
}

// outerCodec compresses a sink's files as a whole. It is nil for none.
func (f *fileFormat) outerCodec(options driver.Options) *compression.Codec {
	if f.compressesItself {
		return nil
	}
	return compression.Named(options.Text("compression"))
}

func (f *fileFormat) extensionFor(options driver.Options) string {
	if codec := f.outerCodec(options); codec != nil {
		return f.extension + codec.Extensions[0]
	}
	return f.extension
}

func (f *fileFormat) checkSink(spec *driver.Spec) error {
	if !f.compressesItself && spec.Options.Text("compression") == "snappy" {
		return driver.InvalidOption("compression", "cannot be snappy for the format %s", f.name)
	}
	_, err := f.newWriter(spec, io.Discard)
	return err
}

func (f *fileFormat) openWriter(spec *driver.Spec, out io.Writer) (writer, error) {
	codec := f.outerCodec(spec.Options)
	if codec == nil {
		return f.newWriter(spec, out)
	}
	packer, err := codec.NewWriter(out)
	if err != nil {
		return nil, err
	}
	w, err := f.newWriter(spec, packer)
	return packedWriter{w, packer}, err
}

type packedWriter struct {
	writer
	packer io.Closer
}

func (w packedWriter) close() error {
	if err := w.writer.close(); err != nil {
		return err
	}
	return w.packer.Close()
}
