package message

import (
	"cmp"
	"io"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
)

// formats has a line for each format. The first is the default.
var formats = []*messageFormat{
	jsonFormat,
	csvFormat,
	avroFormat,
	protobufFormat,
	textFormat,
	bytesFormat,
}

var formatOption = driver.Option{Name: "format", Type: driver.Choice, Default: formats[0].name,
	Choices: lists.Map(formats, func(f *messageFormat) string { return f.name }), Doc: "The [format](formats.md) of a message."}

// messageFormat declares a format. Its functions say what is wrong with its options, and do not reach outside.
type messageFormat struct {
	name, contentType string
	// Formats may share an option. One that the chosen format lacks is refused.
	options, sourceOptions []driver.Option
	// isOneColumn says that a value has room for only one column, so that the key's columns may have to be left out of it.
	isOneColumn bool
	// language is nil unless a message needs a schema.
	language *language

	decoder func(part) (format.Decoder, error)
	encoder func(part) (format.Encoder, error)
	// reader reads a file of many rows. It is nil if the format has no such files. The encoder of one that has is a
	// format.LineEncoder.
	reader func(p part, source io.Reader, limit int) (*format.Reader, error)
}

// part is what a format is asked to read or write: the value of a message, or its key.
type part struct {
	spec    *driver.Spec
	columns []format.Column
	isWhole bool // the one column is value, for AS SELECT
	isKey   bool
	subject string // of a sink
}

func valuePart(spec *driver.Spec, subject string) part {
	return part{spec: spec, columns: spec.Columns, isWhole: spec.Whole, subject: subject}
}

// only narrows a part to some of its columns.
func (p part) only(columns []int) part {
	all := p.columns
	p.columns = lists.Map(columns, func(i int) format.Column { return all[i] })
	return p
}

// key gives the part for the key that goes with a value.
func (p part) key() part {
	p.columns, p.isKey = p.spec.Columns, true
	return p.only(p.spec.Key)
}

// optionsOf lists some of the options of each format, once each.
func optionsOf(some func(*messageFormat) []driver.Option) (list []driver.Option) {
	for _, f := range formats {
		for _, option := range some(f) {
			if !declares(list, option.Name) {
				list = append(list, option)
			}
		}
	}
	return list
}

func declares(list []driver.Option, name string) bool {
	return slices.ContainsFunc(list, func(option driver.Option) bool { return option.Name == name })
}

func (f *messageFormat) allOptions() []driver.Option {
	return slices.Concat(f.options, f.sourceOptions)
}

// CheckOptions refuses the options of formats other than the chosen one, which need not be one of this package's.
func CheckOptions(options driver.Options) error {
	name := formatName(options)
	var own []driver.Option
	if f := findFormat(name); f != nil {
		own = f.allOptions()
	}
	for _, option := range optionsOf((*messageFormat).allOptions) {
		if options.Has(option.Name) && !declares(own, option.Name) {
			return driver.InvalidOption(option.Name, "does not apply to the format %s", name)
		}
	}
	return checkDecimalEncoding(options)
}

func formatName(options driver.Options) string {
	return cmp.Or(options.Text("format"), formatOption.Default)
}

func findFormat(name string) *messageFormat {
	for _, f := range formats {
		if f.name == name {
			return f
		}
	}
	return nil
}

func chooseFormat(options driver.Options) (*messageFormat, error) {
	f := findFormat(formatName(options))
	if f == nil {
		return nil, driver.InvalidOption("format", "cannot be %s for messages", formatName(options))
	}
	return f, CheckOptions(options)
}
