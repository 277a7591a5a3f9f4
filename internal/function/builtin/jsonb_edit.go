package builtin

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/types"
)

// jsonbEditors lists the functions that give a changed copy of their first argument.
func jsonbEditors() []function {
	const packed = types.JSONB
	path := text.Array()
	list := []function{
		def("jsonb_strip_nulls", packed, editing((*editor).stripNulls), packed),
		def("-", packed, editing((*editor).dropKeys), packed, path),
		def(expr.JSONBAssignName, packed, editing((*editor).assign), packed, path, packed).nonStrict(),
	}
	for _, f := range []struct {
		operator, name string
		edit           perSite
		operand        types.Kind
	}{
		{"||", "jsonb_concat", editing((*editor).concat), packed},
		{"-", "jsonb_delete", editing((*editor).dropKey), text},
		{"-", "jsonb_delete", editing((*editor).dropElement), types.Int4},
		{"#-", "jsonb_delete_path", editing((*editor).dropPath), path},
	} {
		list = append(list, def(f.operator, packed, f.edit, packed, f.operand), def(f.name, packed, f.edit, packed, f.operand))
	}
	return slices.Concat(list,
		withOptional(3, def("jsonb_set", packed, editing((*editor).set), packed, path, packed, types.Bool)),
		withOptional(3, def("jsonb_insert", packed, editing((*editor).insert), packed, path, packed, types.Bool)),
		withOptional(3, def("jsonb_set_lax", packed, editing((*editor).setLax), packed, path, packed, types.Bool, text).nonStrict()),
	)
}

// editor is a call site of such a function, at one row.
type editor struct {
	args    []*Operand
	row     int
	builder jsonb.Builder
	list    textList
}

func editing(edit func(e *editor, dst []byte) ([]byte, error)) perSite {
	return func(c *Call) kernel {
		e := &editor{args: c.args}
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				e.row = row
				return edit(e, dst)
			})
		}
	}
}

func (e *editor) arg(i int) []byte { return e.args[i].TextAt(e.row) }

func (e *editor) isNull(i int) bool { return i < len(e.args) && e.args[i].NullAt(e.row) }

// flag is the fourth argument.
func (e *editor) flag(omitted bool) bool {
	if len(e.args) <= 3 {
		return omitted
	}
	return e.args[3].IntAt(e.row) != 0
}

func (e *editor) stripNulls(dst []byte) ([]byte, error) {
	return e.builder.WithoutNulls(dst, e.arg(0)), nil
}

func (e *editor) concat(dst []byte) ([]byte, error) { return e.builder.Concat(dst, e.arg(0), e.arg(1)) }

func (e *editor) dropKey(dst []byte) ([]byte, error) {
	if e.list = append(e.list[:0], e.arg(1)); e.list[0] == nil {
		e.list[0] = []byte{} // nil would be NULL
	}
	return e.builder.Without(dst, e.arg(0), e.list)
}

func (e *editor) dropKeys(dst []byte) ([]byte, error) {
	return e.builder.Without(dst, e.arg(0), e.list.of(e.arg(1)))
}

func (e *editor) dropElement(dst []byte) ([]byte, error) {
	return e.builder.WithoutElement(dst, e.arg(0), int(e.args[1].IntAt(e.row)))
}

func (e *editor) apply(dst []byte, action jsonb.Action, value jsonb.Value) ([]byte, error) {
	return e.builder.Apply(dst, e.arg(0), jsonb.Edit{Action: action, Path: e.list.of(e.arg(1)), Value: value})
}

// newValue is the third argument, with null for NULL.
func (e *editor) newValue() jsonb.Value {
	if e.isNull(2) {
		return jsonb.Null
	}
	return e.arg(2)
}

func (e *editor) dropPath(dst []byte) ([]byte, error) { return e.apply(dst, jsonb.Delete, nil) }

func (e *editor) set(dst []byte) ([]byte, error) {
	if e.flag(true) {
		return e.apply(dst, jsonb.Set, e.newValue())
	}
	return e.apply(dst, jsonb.Replace, e.newValue())
}

func (e *editor) insert(dst []byte) ([]byte, error) {
	if e.flag(false) {
		return e.apply(dst, jsonb.InsertAfter, e.newValue())
	}
	return e.apply(dst, jsonb.InsertBefore, e.newValue())
}

// assign is given neither a NULL target nor a NULL path.
func (e *editor) assign(dst []byte) ([]byte, error) {
	if slices.ContainsFunc(e.list.of(e.arg(1)), isNil) {
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
	}
	return e.apply(dst, jsonb.Assign, e.newValue())
}

var errNullTreatment = sqlerr.New(sqlerr.InvalidParameterValue,
	`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)

func (e *editor) setLax(dst []byte) ([]byte, error) {
	const treatment = 4
	switch {
	case e.isNull(0) || e.isNull(1) || e.isNull(3):
		return nil, errNull
	case e.isNull(treatment):
		return nil, errNullTreatment
	case !e.isNull(2) || len(e.args) <= treatment:
		return e.set(dst)
	}
	switch string(e.arg(treatment)) {
	case "use_json_null":
		return e.set(dst)
	case "delete_key":
		return e.dropPath(dst)
	case "return_target":
		return append(dst, e.arg(0)...), nil
	case "raise_exception":
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`)
	}
	return nil, errNullTreatment
}
