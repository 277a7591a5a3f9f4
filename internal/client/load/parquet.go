package load

import (
	"errors"
	"io"
	"os"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// whole gives all of an input that has to be read from its end. One that comes through a pipe, or is compressed, is first
// copied to a temporary file, which lasts until close.
func (in *input) whole() (*io.SectionReader, error) {
	if file := in.source.File; file != nil {
		start, err := io.ReadAll(io.NewSectionReader(file, 0, 512))
		if err != nil || tabular.IsParquet(start) {
			return file, err
		}
	}
	file, err := os.CreateTemp("", "aurora-load-")
	if err != nil {
		return nil, err
	}
	in.spool = file
	var size int64
	err = errors.Join(os.Remove(file.Name()), in.read(false, func() {}, func(data io.Reader) (err error) {
		size, err = io.Copy(file, data)
		return err
	}))
	return io.NewSectionReader(file, 0, size), err
}

func (in *input) close() {
	if in.spool != nil {
		in.spool.Close()
	}
}

// openParquet takes the place of detecting a layout.
func (j *job) openParquet() (*tabular.Layout, error) {
	data, err := j.input.whole()
	if err != nil {
		return nil, err
	}
	j.input.sample, j.input.ended, j.input.complete = nil, true, true
	return tabular.OpenParquet(data, j.input.encoding, j.Options.Options)
}

// exactConverter is for a column whose type the input states. It is nil where values are converted as those of text are.
func exactConverter(from *types.Type, to types.Kind) converter {
	switch {
	case from == nil:
		return nil
	case from.Kind == to, from.IsJSON() && to.IsJSON():
		return func(cell tabular.Cell, _ tabular.Place) (string, error) { return cell.Text, nil }
	case !to.IsJSON():
		return nil
	}
	value, parse, show := train.NewVector(*from), codec.TextParser(*from, nil), codec.Style{}.JSONFormatter(*from, nil)
	return func(cell tabular.Cell, _ tabular.Place) (string, error) {
		value.Reset()
		if err := parse(value, []byte(cell.Text)); err != nil {
			return "", err
		}
		return string(show(nil, value, 0)), nil
	}
}

// typeName spells a type as those that are inferred are spelled.
func typeName(t types.Type) string {
	if t.IsTimestamp() {
		return t.ShortName()
	}
	return t.String()
}
