package datum

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/types"
)

// Shape describes the records that a sink writes, for a format to derive its schema from.
type Shape struct {
	Name   string
	Fields []Field
}

// Field is one field of a shape.
type Field struct {
	Name    string
	Type    types.Type
	Record  *Shape // in place of a type
	NotNull bool
}

// ShapeOf gives the shape of rows, with the names of their columns.
func ShapeOf(name string, columns []format.Column) *Shape {
	shape := &Shape{Name: name}
	for _, column := range columns {
		shape.Fields = append(shape.Fields, Field{Name: column.Name, Type: column.Type})
	}
	return shape
}

// UseIdentifiers renames the fields, for a format that does not allow every name.
func (s *Shape) UseIdentifiers() error {
	columns := map[string]string{}
	for i, field := range s.Fields {
		if field.Record != nil {
			if err := field.Record.UseIdentifiers(); err != nil {
				return err
			}
		}
		name := Identifier(field.Name)
		if other, taken := columns[name]; taken {
			return sqlerr.New(sqlerr.DuplicateColumn, `columns "%s" and "%s" would both become the field %s`, other, field.Name, name).
				WithHint("A field's name can have only ASCII letters, digits and underscores. Rename one of the columns in a view.")
		}
		columns[name], s.Fields[i].Name = field.Name, name
	}
	return nil
}

// Writer gives the function that writes records of this shape by a schema, or says why the schema can take none. A record
// of one field is written as just that field's value, if the schema is that of a scalar.
func (s *Shape) Writer(schema Codec) (func(dst []byte, record Value) ([]byte, error), error) {
	write := schema.Append
	if len(s.Fields) == 1 && schema.IsScalar() {
		write = func(dst []byte, record Value) ([]byte, error) { return schema.Append(dst, record[1:]) }
	}
	var sample Tree
	sample.ResetForRow()
	s.addSample(&sample)
	if _, err := write(nil, sample.Value()); IsMisfit(err) {
		return nil, err
	}
	return write, nil
}

// IsMisfit reports whether an error of a Codec's Append is due to types and names, and not to the values of one row.
func IsMisfit(err error) bool {
	return err != nil && (sqlerr.Is(err, sqlerr.DatatypeMismatch) || sqlerr.Is(err, sqlerr.UndefinedColumn))
}

func (s *Shape) addSample(t *Tree) {
	t.Open(Record)
	for _, field := range s.Fields {
		if t.Name([]byte(field.Name)); field.Record != nil {
			field.Record.addSample(t)
		} else {
			addSample(t, field.Type)
		}
	}
	t.Close()
}

func addSample(t *Tree, of types.Type) {
	switch kind := KindOf(of); kind {
	case Array:
		t.Open(Array)
		addSample(t, of.Element())
		t.Close()
	case Duration:
		t.Add(Node{Kind: String})
	case Number:
		t.Add(Node{Kind: Number, Bytes: []byte("0")})
	default: // JSON without a text is of no type in particular
		t.Add(Node{Kind: kind})
	}
}

// Stray is the error for a member of a record for which a schema has no field.
func Stray(member Value) error {
	return sqlerr.New(sqlerr.UndefinedColumn, `the schema has no field for "%s"`, member[0].Name).
		WithHint("Add the field to the schema, or leave the column out in a view.")
}

// Missing is the error for a field that must have a value, when a record has no such member.
func Missing(field string) error {
	return sqlerr.New(sqlerr.UndefinedColumn, `there is no column for the schema's field "%s", which has no default`, field)
}

// ErrNull is the error for a NULL where a schema allows none.
var ErrNull = sqlerr.New(sqlerr.NullValueNotAllowed, "the schema does not allow NULL here")
