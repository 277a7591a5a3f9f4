package upgrade

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/sqlfront/edit"
	"aurora-sql/translate"
)

// clockText is a piece of SQL in which readings of the clock are being replaced.
type clockText struct {
	*edit.Text
	query *pg.SelectStmt // its syntax tree, or nil if it has no column names or aliases to preserve
	zone  *datetime.Zone
}

func newClockText(sql string, query *pg.SelectStmt, zone *datetime.Zone) *clockText {
	return &clockText{edit.New(sql), query, zone}
}

// writeReading replaces a call such as now() by word, or a literal that depends on the clock by its value.
func (t *clockText) writeReading(r translate.Reading, word string) {
	if r.Expr.Op == expr.Const {
		t.writeLiteral(r.Location, r.Expr.Value)
		return
	}
	first, last := t.NameAt(r.Location)
	if r.Expr.Name == "age" {
		t.InsertAfter(last+1, word+"::date::"+r.Expr.Args[0].Type.ShortName()+", ")
		return
	}
	t.keepName(r.Location, t.Tokens[last].Name)
	hasPrecision := t.Key(last+1) == "(" && t.Key(last+2) != ")"
	if t.Key(last+1) == "(" && !hasPrecision {
		last += 2
	}
	if r.Expr.Type.Kind != types.Timestamptz || hasPrecision {
		word += "::" + r.Expr.Type.ShortName()
	}
	t.Replace(first, last, word)
}

func (t *clockText) writeLiteral(location int32, value train.Value) {
	first := t.TokenAt(location)
	last := first
	if value.Type.Kind == types.Interval {
		value.Interval = datetime.Interval{Micros: value.Interval.Micros + int64(value.Interval.Days)*datetime.Day}
		if t.Key(last+1) == "day" && t.Key(last+2) != "to" { // INTERVAL '7' DAY would drop the hours
			last++
		}
	}
	vector := train.NewVector(value.Type)
	vector.AppendValue(value)
	t.Replace(first, last, quoted(string(codec.Style{}.TextFormatter(value.Type, t.zone)(nil, vector, 0))))
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// rename changes the name of the view or the block that is mentioned at a location.
func (t *clockText) rename(location int32, name string) {
	_, last := t.NameAt(location)
	old := t.Tokens[last].Name
	if old == "" { // an aggregate may name its function with a string
		t.Replace(last, last, quoted(name))
		return
	}
	t.keepName(location, old)
	t.Replace(last, last, sqlfront.QuoteIdentifier(name))
}

// keepName adds an alias to any select-list item or FROM item that takes its name from the token at a location, so that
// replacing the token does not rename the item.
func (t *clockText) keepName(location int32, name string) {
	first, last := t.NameAt(location)
	end := -1
	eachNode(t.query, func(node proto.Message) {
		switch n := node.(type) {
		case *pg.ResTarget:
			if n.Name == "" && namedAt(n.Val) == location {
				end = t.endOfExpression(t.TokenAt(n.Location))
			}
		case *pg.RangeVar:
			if n.Alias == nil && n.Location == location && t.Key(first-1) != "table" {
				end = last
			}
		case *pg.RangeFunction:
			if n.Alias == nil && namedAt(n.Functions[0].GetList().Items[0]) == location {
				end = t.endOfExpression(first)
			}
		}
	})
	if end >= 0 {
		t.InsertAfter(end, " AS "+sqlfront.QuoteIdentifier(name))
	}
}

func eachNode(query *pg.SelectStmt, visit func(proto.Message)) {
	if query == nil {
		return
	}
	_ = protorange.Range(query.ProtoReflect(), func(path protopath.Values) error { // it fails only if this does
		if message, ok := path.Index(-1).Value.Interface().(interface{ Interface() proto.Message }); ok {
			visit(message.Interface())
		}
		return nil
	})
}

// namedAt is the location of the call that gives an expression its default column name, or -1.
func namedAt(node *pg.Node) int32 {
	switch n := node.GetNode().(type) {
	case *pg.Node_FuncCall:
		return n.FuncCall.Location
	case *pg.Node_SqlvalueFunction:
		return n.SqlvalueFunction.Location
	case *pg.Node_TypeCast:
		return namedAt(n.TypeCast.Arg)
	case *pg.Node_CollateClause:
		return namedAt(n.CollateClause.Arg)
	case *pg.Node_CaseExpr:
		return namedAt(n.CaseExpr.Defresult)
	}
	return -1
}

// afterExpression has the tokens that can follow an output or a FROM item which has no alias.
var afterExpression = strings.Fields(`, ) from where group having window order limit offset fetch union intersect except since
	join inner left right full cross natural asof resample lookup on using tablesample`)

// endOfExpression finds the last token of the output or the call in FROM that begins with a token.
func (t *clockText) endOfExpression(first int) int {
	for next := t.Tokens[first].Next; next < len(t.Tokens); next = t.Tokens[next].Next {
		if !slices.Contains(afterExpression, t.Key(next)) {
			continue
		}
		if _, err := sqlfront.ParseExpression(t.SQL[t.Tokens[first].Start:t.Tokens[next].Start]); err == nil {
			return next - 1
		}
	}
	return len(t.Tokens) - 1
}

// definitionText is the text of a view or a block.
type definitionText struct {
	whole *clockText
	block *sqlfront.CreateBlock // nil for a view
	body  *clockText            // of a function, if it is a string
}

func openDefinition(r *catalog.Relation) (*definitionText, error) {
	zone, _ := datetime.LoadZone(r.Query.TimeZone) // translation reports a zone that is not known
	if !r.IsBlock() {
		query, err := sqlfront.ParseQuery(r.Query.SQL)
		if err != nil {
			return nil, err
		}
		return &definitionText{whole: newClockText(r.Query.SQL, query.Select, zone)}, nil
	}
	block, err := parseBlock(r.Query.SQL)
	if err != nil {
		return nil, err
	}
	d := &definitionText{whole: newClockText(r.Query.SQL, nil, zone), block: block}
	if block.Query != nil {
		d.whole.query = block.Query.Select
	}
	if block.Function != nil && block.Function.SqlBody == nil {
		d.body = newClockText(r.Routine.Body, nil, zone)
	}
	return d, nil
}

func parseBlock(sql string) (*sqlfront.CreateBlock, error) {
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		return nil, err
	}
	if block, ok := statements[0].(*sqlfront.CreateBlock); ok {
		return block, nil
	}
	return nil, errors.New("the definition of a block is another statement")
}

// at returns the text that the location of a place refers to.
func (d *definitionText) at(place translate.Place) *clockText {
	if place.InBody && d.body != nil {
		return d.body
	}
	return d.whole
}

// store writes the edited text and a name into r, which must be a copy of the definition.
func (d *definitionText) store(r *catalog.Relation, name string) error {
	if d.block == nil {
		r.Name, r.Query.SQL = name, d.whole.String()
		return nil
	}
	d.renameBlock(name)
	if d.body != nil {
		option := d.block.Options[slices.IndexFunc(d.block.Options, func(o *pg.DefElem) bool { return o.Defname == "as" })]
		at := d.whole.TokenAt(option.Location) + 1
		d.whole.Replace(at, at, quoted(d.body.String()))
	}
	r.Name, r.Query.SQL = name, d.whole.String()
	block, err := parseBlock(r.Query.SQL)
	if err != nil || r.Routine == nil {
		return err
	}
	routine := *r.Routine
	routine.Name, routine.Body, routine.Parameters = name, block.BodyText, slices.Clone(routine.Parameters)
	if d.body != nil {
		routine.Body = d.body.String()
	}
	for i, p := range block.Parameters {
		routine.Parameters[i].Default = p.DefaultText
	}
	r.Name, r.Routine = routine.Signature(), &routine
	return nil
}

// renameBlock changes a block's name where it is defined, and where it qualifies a parameter.
func (d *definitionText) renameBlock(name string) {
	defined := d.whole.Find("(") - 1
	d.whole.Replace(defined, defined, sqlfront.QuoteIdentifier(name))
	for _, t := range []*clockText{d.whole, cmp.Or(d.body, d.whole)} {
		for i, token := range t.Tokens {
			isParameter := func(p sqlfront.Parameter) bool { return i+2 < len(t.Tokens) && p.Name == t.Tokens[i+2].Name }
			if token.Name == d.block.Name.Relname && t.Key(i+1) == "." && slices.ContainsFunc(d.block.Parameters, isParameter) {
				t.Replace(i, i, sqlfront.QuoteIdentifier(name))
			}
		}
	}
}
