package rowformat

import (
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
)

// Format is a format of COPY data.
type Format uint8

// The formats.
const (
	Text Format = iota
	CSV
	Binary
)

// Direction tells COPY FROM and COPY TO apart.
type Direction uint8

// The directions.
const (
	From Direction = iota
	To
)

// Option is an option of a COPY statement as it was written.
type Option struct {
	Name     string
	Value    string
	HasValue bool     // false for a bare name, a list or *
	Columns  []string // a list in parentheses
	Star     bool     // *
	Location int32    // in the statement, or -1
}

// Options are the checked options of a COPY. They come from ParseOptions.
type Options struct {
	Format Format
	// Charset is that of the data, or nil if the statement names none. A Decoder takes nil for UTF-8.
	Charset *charset.Charset

	delimiter, quote, escape byte
	null                     string
	header, matchHeader      bool
	// These have an entry for each column, or none.
	forceQuote, forceNotNull, forceNull []bool
}

// CharsetFor is the character set of the data that a client sends or receives. As in PostgreSQL, the option
// ENCODING does not apply to the binary format.
func (o Options) CharsetFor(client *charset.Charset) *charset.Charset {
	if o.Charset == nil || o.Format == Binary {
		return client
	}
	return o.Charset
}

// flag reads one of the options that list columns.
func flag(flags []bool, column int) bool { return column < len(flags) && flags[column] }

// optionSet has the options that were given, by name.
type optionSet map[string]Option

func (given optionSet) has(name string) bool {
	_, ok := given[name]
	return ok
}

func (given optionSet) value(name, otherwise string) string {
	if option, ok := given[name]; ok {
		return option.Value
	}
	return otherwise
}

// ParseOptions checks the options of a COPY of the given columns, and fills in the defaults.
func ParseOptions(list []Option, direction Direction, columns []Column) (Options, error) {
	var o Options
	given := optionSet{}
	for _, option := range list {
		if given.has(option.Name) {
			return o, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		given[option.Name] = option
		if err := o.read(option, direction); err != nil {
			return o, err
		}
	}
	if err := o.setPunctuation(given); err != nil {
		return o, err
	}
	var err error
	if o.forceQuote, err = o.forced(given, "force_quote", direction == To, "TO", columns); err != nil {
		return o, err
	}
	if o.forceNotNull, err = o.forced(given, "force_not_null", direction == From, "FROM", columns); err != nil {
		return o, err
	}
	o.forceNull, err = o.forced(given, "force_null", direction == From, "FROM", columns)
	return o, err
}

// read checks an option by itself.
func (o *Options) read(option Option, direction Direction) error {
	switch option.Name {
	case "format", "encoding", "delimiter", "null", "quote", "escape":
		return o.readString(option)
	case "header":
		return o.readHeader(option, direction)
	case "freeze":
		on, ok := option.boolean()
		if !ok {
			return sqlerr.New(sqlerr.SyntaxError, "freeze requires a Boolean value")
		}
		if on {
			return sqlerr.Unsupported("COPY FREEZE").At(option.Location)
		}
	case "force_quote", "force_not_null", "force_null":
		if len(option.Columns) == 0 && (!option.Star || option.Name != "force_quote") {
			return sqlerr.New(sqlerr.InvalidParameterValue,
				`argument to option "%s" must be a list of column names`, option.Name).At(option.Location)
		}
	default:
		return sqlerr.New(sqlerr.SyntaxError, `option "%s" not recognized`, option.Name).At(option.Location)
	}
	return nil
}

func (o *Options) readString(option Option) error {
	if !option.HasValue {
		return sqlerr.New(sqlerr.SyntaxError, "%s requires a parameter", option.Name)
	}
	switch option.Name {
	case "format":
		format, ok := map[string]Format{"text": Text, "csv": CSV, "binary": Binary}[option.Value]
		if !ok {
			return sqlerr.New(sqlerr.InvalidParameterValue, `COPY format "%s" not recognized`, option.Value).
				At(option.Location)
		}
		o.Format = format
	case "encoding":
		var err error
		if o.Charset, err = charset.Lookup(option.Value); err != nil {
			return sqlerr.From(err).At(option.Location)
		}
	}
	return nil
}

func (o *Options) readHeader(option Option, direction Direction) error {
	if strings.EqualFold(option.Value, "match") {
		if direction == To {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, option.Value)
		}
		o.header, o.matchHeader = true, true
		return nil
	}
	var ok bool
	if o.header, ok = option.boolean(); !ok {
		return sqlerr.New(sqlerr.SyntaxError, `header requires a Boolean value or "match"`)
	}
	return nil
}

func (option Option) boolean() (on, ok bool) {
	switch strings.ToLower(option.Value) {
	case "true", "on", "1":
		return true, true
	case "false", "off", "0":
		return false, true
	}
	return true, !option.HasValue && !option.Star && len(option.Columns) == 0
}

// setPunctuation settles the delimiter, the quote, the escape and the spelling of NULL.
func (o *Options) setPunctuation(given optionSet) error {
	csv, binary := o.Format == CSV, o.Format == Binary
	delimiter, null := given.value("delimiter", "\t"), given.value("null", `\N`)
	if csv {
		delimiter, null = given.value("delimiter", ","), given.value("null", "")
	}
	quote := given.value("quote", `"`)
	escape := given.value("escape", quote)
	const (
		syntax, invalid, unsupported = sqlerr.SyntaxError, sqlerr.InvalidParameterValue, sqlerr.FeatureNotSupported
		afterBackslash               = `\.abcdefghijklmnopqrstuvwxyz0123456789`
	)
	for _, rule := range []struct {
		broken  bool
		code    sqlerr.Code
		message string
	}{
		{binary && given.has("delimiter"), syntax, "cannot specify DELIMITER in BINARY mode"},
		{binary && given.has("null"), syntax, "cannot specify NULL in BINARY mode"},
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{!csv && strings.Contains(afterBackslash, delimiter), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{binary && o.header, unsupported, "cannot specify HEADER in BINARY mode"},
		{!csv && given.has("quote"), unsupported, "COPY quote available only in CSV mode"},
		{len(quote) != 1, unsupported, "COPY quote must be a single one-byte character"},
		{csv && delimiter == quote, invalid, "COPY delimiter and quote must be different"},
		{!csv && given.has("escape"), unsupported, "COPY escape available only in CSV mode"},
		{len(escape) != 1, unsupported, "COPY escape must be a single one-byte character"},
		{strings.Contains(null, delimiter), unsupported, "COPY delimiter must not appear in the NULL specification"},
		{csv && strings.Contains(null, quote), unsupported, "CSV quote character must not appear in the NULL specification"},
	} {
		if rule.broken {
			return sqlerr.New(rule.code, "%s", rule.message)
		}
	}
	o.delimiter, o.quote, o.escape, o.null = delimiter[0], quote[0], escape[0], null
	return nil
}

// forced resolves an option that lists columns, and that is allowed in one direction only.
func (o *Options) forced(given optionSet, name string, allowed bool, direction string, columns []Column) ([]bool, error) {
	option, ok := given[name]
	words := strings.ReplaceAll(name, "_", " ")
	switch {
	case !ok:
		return nil, nil
	case o.Format != CSV:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s available only in CSV mode", words)
	case !allowed:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s only available using COPY %s", words, direction)
	}
	flags := slices.Repeat([]bool{option.Star}, len(columns))
	for _, listed := range option.Columns {
		i := slices.IndexFunc(columns, func(column Column) bool { return column.Name == listed })
		if i < 0 {
			return nil, sqlerr.New(sqlerr.InvalidColumnReference,
				`%s column "%s" not referenced by COPY`, strings.ToUpper(name), listed)
		}
		if flags[i] {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, listed)
		}
		flags[i] = true
	}
	return flags, nil
}
