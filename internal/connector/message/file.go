package message

import (
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
)

// NewReader reads a file of JSON, CSV or text as a source's options say, into rows of Spec.Columns. It reads nothing yet.
func NewReader(spec *driver.Spec, file io.Reader) (*format.Reader, error) {
	f, err := chooseFileFormat(spec.Options)
	if err != nil {
		return nil, err
	}
	return f.reader(valuePart(spec, ""), file, int(spec.Options.Bytes(driver.MaxMessageOption.Name)))
}

// NewLineEncoder writes a file of JSON lines, CSV or text as a sink's options say, from rows of Spec.Columns.
func NewLineEncoder(spec *driver.Spec) (format.LineEncoder, error) {
	f, err := chooseFileFormat(spec.Options)
	if err != nil {
		return nil, err
	}
	encoder, err := f.encoder(valuePart(spec, ""))
	if err != nil {
		return nil, err
	}
	return encoder.(format.LineEncoder), nil
}

func chooseFileFormat(options driver.Options) (*messageFormat, error) {
	f, err := chooseFormat(options)
	if err == nil && f.reader == nil {
		return nil, driver.InvalidOption("format", "cannot be %s for a file of many rows", f.name)
	}
	return f, err
}
