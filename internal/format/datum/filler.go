package datum

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// Target describes the rows that values are to become.
type Target struct {
	Columns []format.Column
	format.Settings
	// Whole says that the one column is jsonb, and takes the whole value.
	Whole bool
}

// Filler makes rows of values. It belongs to one goroutine.
type Filler struct {
	target  Target
	names   *Names
	columns []*column
	fields  []Value
}

// NewFiller makes a filler.
func NewFiller(target Target) *Filler {
	return &Filler{
		target:  target,
		names:   NewNames(lists.Map(target.Columns, func(c format.Column) string { return c.Name })),
		columns: lists.Map(target.Columns, func(c format.Column) *column { return newColumn(c.Type, target.Settings) }),
		fields:  make([]Value, len(target.Columns)),
	}
}

// Append appends the row for a value. After an error the rows are as they were.
func (f *Filler) Append(v Value, into *format.Rows) error {
	fields, err := f.Match(v)
	if err != nil {
		return err
	}
	return f.AppendFields(fields, into)
}

// Match gives the field for each column, or nil if there is none. The list is valid until the next call.
func (f *Filler) Match(v Value) ([]Value, error) {
	switch {
	case v.Kind() == Record && !f.target.Whole:
		stray := f.names.Pick(v, f.fields)
		if stray != nil && f.target.RefusesUnknown {
			return nil, format.UnknownField(string(stray[0].Name))
		}
		if stray != nil && !slices.ContainsFunc(f.fields, func(field Value) bool { return field != nil }) {
			return nil, format.ErrNoMatch
		}
	case len(f.fields) == 1:
		f.fields[0] = v
	default:
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "message is %s, and not a record", v.Kind()).
			WithHint("Use AS SELECT to make a row of it.")
	}
	return f.fields, nil
}

// AppendFields is Append for what Match has given.
func (f *Filler) AppendFields(fields []Value, into *format.Rows) error {
	for i, field := range fields {
		var err error
		switch {
		case field == nil:
			into.Columns[i].AppendNull()
			into.Absent[i].Add(into.Len)
		case f.target.Whole:
			err = f.columns[i].addAsText(into.Columns[i], field)
		default:
			err = f.columns[i].add(into.Columns[i], field)
		}
		if err != nil {
			into.Truncate(into.Len)
			return format.InField(err, f.target.Columns[i].Name)
		}
	}
	into.Len++
	return nil
}
