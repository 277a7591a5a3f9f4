package constraint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/opclass"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// setCollation takes the collation of a key, if it names one.
func (d *draft) setCollation(key *catalog.IndexKey, element *pg.IndexElem) error {
	value, names := element.Expr, element.Collation
	if value == nil {
		value = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, -1)
	} else if names == nil && key.Expression == nil {
		names = value.GetCollateClause().GetCollname()
	}
	if names == nil {
		return nil
	}
	if key.Collation = names[len(names)-1].GetString_().GetSval(); key.Collation == cmp.Or(d.columns[len(d.columns)-1].Collation, "default") {
		key.Collation = ""
	}
	clause := &pg.Node{Node: &pg.Node_CollateClause{CollateClause: &pg.CollateClause{Arg: value, Collname: names, Location: -1}}}
	_, _, err := translate.BindRow(d.table(), clause, translate.IndexKeyClause, d.Environment())
	return err
}

// setClass takes the operator class of a key of some type.
func (d *draft) setClass(key *catalog.IndexKey, element *pg.IndexElem, typ types.Type) error {
	if names := namesOf(element.Opclass); len(names) > 0 {
		key.Class = strings.TrimPrefix(strings.Join(names, "."), catalog.SystemSchema+".")
	}
	if err := checkClass(d.Method(), key.Class, typ); err != nil {
		return err
	}
	if len(element.Opclassopts) > 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "operator class %s has no options", key.Class)
	}
	if usual, _ := opclass.Default(d.Method(), typ); key.Class == usual.Name {
		key.Class = ""
	}
	return nil
}

// checkClass makes sure that a key of some type can have an operator class, or the default one if the name is empty.
func checkClass(method, name string, typ types.Type) error {
	if _, ok := opclass.Default(method, typ); !ok && name == "" {
		err := sqlerr.New(sqlerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, typ.Bare(), method)
		if typ.Kind == types.JSON {
			return err.WithHint("Use jsonb.")
		}
		return err
	}
	switch class, ok := opclass.Find(method, name); {
	case name == "":
	case !ok:
		return sqlerr.New(sqlerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
	case !class.Accepts(typ):
		return sqlerr.New(sqlerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, typ.Bare())
	}
	return nil
}

// setStorage takes the options of WITH and the tablespace.
func (d *draft) setStorage(options []*pg.Node, tablespace string) error {
	if tablespace != "" && tablespace != "pg_default" {
		return sqlerr.New(sqlerr.UndefinedObject, `tablespace "%s" does not exist`, tablespace)
	}
	// The writer of a view or a mirror is never refused a row, so a dump has to restore an index that the rows may not suit.
	if table := d.table(); table.IsPersistent() || table.Mirror != nil {
		var unchecked []*pg.Node
		unchecked, options = lists.Partition(options, func(node *pg.Node) bool {
			return node.GetDefElem().Defname == option.Unchecked && optionText(node.GetDefElem().Arg) == "true"
		})
		d.unchecked = len(unchecked) > 0
	}
	return setOptions(&d.IndexDefinition, options)
}

// setOptions gives an index PostgreSQL's storage parameters. They say how pages are filled, which no result depends on.
func setOptions(index *catalog.IndexDefinition, options []*pg.Node) error {
	for i, node := range options {
		option := node.GetDefElem()
		if slices.ContainsFunc(options[:i], func(earlier *pg.Node) bool { return earlier.GetDefElem().Defname == option.Defname }) {
			return sqlerr.New(sqlerr.InvalidParameterValue, `parameter "%s" specified more than once`, option.Defname)
		}
		value := optionText(option.Arg)
		if err := checkOption(index, option.Defname, value); err != nil {
			return err
		}
		index.Options = append(withoutOption(index.Options, option.Defname), option.Defname+"="+value)
	}
	return nil
}

func withoutOption(options []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool { return strings.HasPrefix(option, name+"=") })
}

func optionText(value *pg.Node) string {
	switch v := value.GetNode().(type) {
	case nil:
		return "true"
	case *pg.Node_Integer:
		return fmt.Sprint(v.Integer.Ival)
	case *pg.Node_Float:
		return v.Float.Fval
	case *pg.Node_TypeName:
		return strings.Join(namesOf(v.TypeName.Names), ".")
	}
	return value.GetString_().GetSval()
}

func checkOption(index *catalog.IndexDefinition, name, value string) error {
	const leastFill, mostFill = 10, 100
	switch {
	case name == "fillfactor":
		if percent, err := strconv.Atoi(value); err != nil {
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for integer option "%s": %s`, name, value)
		} else if percent < leastFill || percent > mostFill {
			return sqlerr.New(sqlerr.InvalidParameterValue, `value %s out of bounds for option "%s"`, value, name).
				WithDetail(`Valid values are between "%d" and "%d".`, leastFill, mostFill)
		}
	case name == "deduplicate_items" && !index.Hash:
		if _, err := codec.Parse(types.Bool.Type(), value, nil); err != nil {
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for boolean option "%s": %s`, name, value)
		}
	default:
		return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized parameter "%s"`, name)
	}
	return nil
}
