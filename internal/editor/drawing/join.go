package drawing

import (
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

var joinTypes = map[string]string{"": "", "inner": "", "left": "LEFT ", "right": "RIGHT ", "full": "FULL "}

func (s selectWriter) join() {
	words, known := joinTypes[strings.ToLower(s.Type)]
	hasOn, hasWithin := !isBlank(s.On), !isBlank(s.Within)
	switch {
	case !known:
		s.fail("type", sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized type of join "%s"`, s.Type).WithHint("It is inner, left, right or full."))
	case s.AsOf && words != "" && words != "LEFT ":
		s.fail("type", sqlerr.New(sqlerr.SyntaxError, "an ASOF join is inner or left"))
	case s.Lookup && words != "" && words != "LEFT ":
		s.fail("type", sqlerr.New(sqlerr.SyntaxError, "a LOOKUP join is inner or left"))
	case s.Lookup && s.AsOf:
		s.fail("lookup", sqlerr.New(sqlerr.SyntaxError, "a join cannot be both LOOKUP and ASOF"))
	case hasOn && len(s.Using) > 0:
		s.fail("using", sqlerr.New(sqlerr.SyntaxError, "a join cannot have both ON and USING"))
	case s.AsOf:
		words = "ASOF " + words
	case s.Lookup:
		words = "LOOKUP " + words
	case s.node.Kind == Resample:
		words = "RESAMPLE "
	case words == "" && !hasOn && !hasWithin && len(s.Using) == 0:
		words = "CROSS "
	}
	s.write("SELECT")
	s.selectList(false, s.joinColumns())
	s.from()
	s.line(words, "JOIN ")
	switch s.fromItem(1); {
	case hasOn:
		s.write(" ON ")
		s.expression("on", s.On)
	case len(s.Using) > 0:
		s.write(" USING (")
		for i, name := range s.Using {
			s.separate(i)
			s.name(item("using", i), name)
		}
		s.write(")")
	case words != "CROSS " && !hasWithin:
		s.write(" ON true")
	}
	if hasWithin {
		s.write(" WITHIN ")
		s.setting("within", s.Within)
	}
}

// joinColumns returns the box's own select list, or else the columns of both sides. A right column whose name the left
// side has too is prefixed with its side's alias, since no later box could tell the two apart.
func (s selectWriter) joinColumns() []Column {
	if len(s.Columns) > 0 {
		return s.Columns
	}
	taken, clash := nameSet{}, false
	columns := columnsOf(mapped(s.Using, sqlfront.QuoteColumn))
	for side, in := range s.inputs {
		for _, c := range in.columns {
			if slices.Contains(s.Using, c.Name) {
				continue
			}
			column := Column{Expression: quote(s.alias(side)) + "." + quote(c.Name)}
			if taken[c.Name] {
				column.Name, clash = taken.fresh(s.alias(side)+"_"+c.Name), true
			}
			columns, taken[c.Name] = append(columns, column), true
		}
	}
	if !clash {
		return []Column{{Expression: "*"}}
	}
	return columns
}
