package sequence

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// options are the clauses of a statement about a sequence, under the grammar's names for them.
type options map[string]*pg.DefElem

// readOptions collects clauses, of which only those that every statement takes and some others are allowed.
func readOptions(nodes []*pg.Node, others ...string) (options, error) {
	o := options{}
	for _, node := range nodes {
		clause := node.GetDefElem()
		switch name := clause.Defname; {
		case o[name] != nil:
			return nil, errRedundant(clause)
		case !slices.Contains([]string{"as", "start", "restart", "increment", "minvalue", "maxvalue", "cache", "cycle"}, name) && !slices.Contains(others, name):
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid sequence option").At(clause.Location)
		}
		o[clause.Defname] = clause
	}
	return o, nil
}

func errRedundant(clause *pg.DefElem) error {
	return sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(clause.Location)
}

// number reads the value of a clause into a field. It leaves that alone if the clause is absent, or has no value.
func (o options) number(name string, into *int64) error {
	switch value := o[name].GetArg(); {
	case value == nil:
	case value.GetInteger() != nil:
		*into = int64(value.GetInteger().Ival)
	default: // the grammar takes whatever does not fit in 32 bits for a float
		parsed, err := codec.Parse(types.Int8.Type(), value.GetFloat().GetFval(), nil)
		*into = parsed.Int
		return err
	}
	return nil
}

// limits gives the least and the greatest value of an integer type.
func limits(typ types.Type) (least, greatest int64) {
	greatest = math.MaxInt64 >> (64 - 8*typ.Size())
	return -greatest - 1, greatest
}

// newDefinition gives the sequence that some clauses describe.
func (o options) newDefinition(c *staging.Change, typ types.Type) (*catalog.SequenceDefinition, error) {
	for _, name := range []string{"minvalue", "maxvalue"} {
		if o[name] == nil {
			o[name] = &pg.DefElem{Defname: name} // as NO MINVALUE is
		}
	}
	d := &catalog.SequenceDefinition{Type: typ, Increment: 1, Cache: 1}
	if err := o.setRange(c, d); err != nil {
		return nil, err
	}
	if d.Start = d.Min; d.Increment < 0 {
		d.Start = d.Max
	}
	if err := o.setRest(d); err != nil {
		return nil, err
	}
	return d, o.restart(d)
}

// setRange applies the clauses that decide which values the sequence has.
func (o options) setRange(c *staging.Change, d *catalog.SequenceDefinition) error {
	if clause := o["as"]; clause != nil {
		typ, err := translate.Type(clause.Arg.GetTypeName(), c.Environment())
		if err != nil {
			return err
		} else if !typ.IsInteger() {
			return errInvalid("sequence type must be smallint, integer, or bigint")
		}
		retype(d, typ)
	}
	if err := o.number("increment", &d.Increment); err != nil {
		return err
	} else if d.Increment == 0 {
		return errInvalid("INCREMENT must not be zero")
	}
	least, greatest := limits(d.Type)
	for _, bound := range []struct {
		clause, keyword       string
		value                 *int64
		ascending, descending int64 // its defaults
	}{{"maxvalue", "MAXVALUE", &d.Max, greatest, -1}, {"minvalue", "MINVALUE", &d.Min, 1, least}} {
		if o[bound.clause] != nil {
			if *bound.value = bound.ascending; d.Increment < 0 {
				*bound.value = bound.descending
			}
		}
		if err := o.number(bound.clause, bound.value); err != nil {
			return err
		} else if *bound.value < least || *bound.value > greatest {
			return errInvalid("%s (%d) is out of range for sequence data type %s", bound.keyword, *bound.value, d.Type)
		}
	}
	if d.Min >= d.Max {
		return errInvalid("MINVALUE (%d) must be less than MAXVALUE (%d)", d.Min, d.Max)
	}
	return nil
}

// retype changes the type of a sequence. A bound that was the limit of the old type becomes that of the new one.
func retype(d *catalog.SequenceDefinition, typ types.Type) {
	oldLeast, oldGreatest := limits(d.Type)
	least, greatest := limits(typ)
	if d.Type = typ; d.Min == oldLeast {
		d.Min = least
	}
	if d.Max == oldGreatest {
		d.Max = greatest
	}
}

func (o options) setRest(d *catalog.SequenceDefinition) error {
	if clause := o["cycle"]; clause != nil {
		d.Cycle = clause.Arg.GetBoolean().GetBoolval()
	}
	if err := o.number("start", &d.Start); err != nil {
		return err
	}
	if err := checkWithin(d, "START", d.Start); err != nil {
		return err
	}
	if err := o.number("cache", &d.Cache); err != nil || d.Cache > 0 {
		return err
	}
	return errInvalid("CACHE (%d) must be greater than zero", d.Cache)
}

// restart sets the value from which the sequence is to count.
func (o options) restart(d *catalog.SequenceDefinition) error {
	d.First = d.Start
	if err := o.number("restart", &d.First); err != nil {
		return err
	}
	return checkWithin(d, "RESTART", d.First)
}

func checkWithin(d *catalog.SequenceDefinition, keyword string, value int64) error {
	switch {
	case value < d.Min:
		return errInvalid("%s value (%d) cannot be less than MINVALUE (%d)", keyword, value, d.Min)
	case value > d.Max:
		return errInvalid("%s value (%d) cannot be greater than MAXVALUE (%d)", keyword, value, d.Max)
	}
	return nil
}

func errInvalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}
