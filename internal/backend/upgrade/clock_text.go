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
	"aurora-sql/translate"
)

// sqlText is a piece of SQL, and the changes that are to be made to its tokens.
type sqlText struct {
	sql          string
	tokens       []sqlfront.Token
	query        *pg.SelectStmt // nil if it has no names to keep
	zone         *datetime.Zone
	replacements map[int]string // by token
	suffixes     map[int]string // what to write after a token
}

func newText(sql string, query *pg.SelectStmt, zone *datetime.Zone) *sqlText {
	return &sqlText{sql, sqlfront.Tokens(sql), query, zone, map[int]string{}, map[int]string{}}
}

func (t *sqlText) String() string {
	var b strings.Builder
	done := 0
	for i, token := range t.tokens {
		text, isReplaced := t.replacements[i]
		if !isReplaced {
			text = t.sql[token.Start:token.End]
		}
		b.WriteString(t.sql[done:token.Start] + text + t.suffixes[i])
		done = token.End
	}
	return b.String() + t.sql[done:]
}

func (t *sqlText) key(i int) string {
	if i < 0 || i >= len(t.tokens) {
		return ""
	}
	return t.tokens[i].Key
}

// tokenAt finds the first token at or after a location.
func (t *sqlText) tokenAt(location int32) int {
	i, _ := slices.BinarySearchFunc(t.tokens, int(location), func(token sqlfront.Token, at int) int { return cmp.Compare(token.Start, at) })
	return min(i, len(t.tokens)-1)
}

// nameAt finds the first and the last token of a name, which may have a schema.
func (t *sqlText) nameAt(location int32) (first, last int) {
	first = t.tokenAt(location)
	for last = first; t.key(last+1) == "."; {
		last += 2
	}
	return first, last
}

func (t *sqlText) replace(first, last int, text string) {
	for i := first; i <= last; i++ {
		t.replacements[i], text = text, ""
	}
}

// writeReading puts a word for the time of the commit in place of the present, or a literal's value in place of its text.
func (t *sqlText) writeReading(r translate.Reading, word string) {
	if r.Expr.Op == expr.Const {
		t.writeLiteral(r.Location, r.Expr.Value)
		return
	}
	first, last := t.nameAt(r.Location)
	if r.Expr.Name == "age" {
		t.suffixes[last+1] = word + "::date::" + r.Expr.Args[0].Type.ShortName() + ", "
		return
	}
	t.keepName(r.Location, t.tokens[last].Name)
	hasPrecision := t.key(last+1) == "(" && t.key(last+2) != ")"
	if t.key(last+1) == "(" && !hasPrecision {
		last += 2
	}
	if r.Expr.Type.Kind != types.Timestamptz || hasPrecision {
		word += "::" + r.Expr.Type.ShortName()
	}
	t.replace(first, last, word)
}

func (t *sqlText) writeLiteral(location int32, value train.Value) {
	first := t.tokenAt(location)
	last := first
	if value.Type.Kind == types.Interval {
		value.Interval = datetime.Interval{Micros: value.Interval.Micros + int64(value.Interval.Days)*datetime.Day}
		if t.key(last+1) == "day" && t.key(last+2) != "to" { // INTERVAL '7' DAY would drop the hours
			last++
		}
	}
	vector := train.NewVector(value.Type)
	vector.AppendValue(value)
	t.replace(first, last, quoted(string(codec.Style{}.TextFormatter(value.Type, t.zone)(nil, vector, 0))))
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// rename changes the name of the view or the block that is mentioned at a location.
func (t *sqlText) rename(location int32, name string) {
	_, last := t.nameAt(location)
	old := t.tokens[last].Name
	if old == "" { // an aggregate may name its function with a string
		t.replace(last, last, quoted(name))
		return
	}
	t.keepName(location, old)
	t.replace(last, last, sqlfront.QuoteIdentifier(name))
}

// keepName adds an alias to the output or the FROM item, if there is one, that has its name from what is at a location.
func (t *sqlText) keepName(location int32, name string) {
	first, last := t.nameAt(location)
	end := -1
	eachNode(t.query, func(node proto.Message) {
		switch n := node.(type) {
		case *pg.ResTarget:
			if n.Name == "" && namedAt(n.Val) == location {
				end = t.endOfExpression(t.tokenAt(n.Location))
			}
		case *pg.RangeVar:
			if n.Alias == nil && n.Location == location && t.key(first-1) != "table" {
				end = last
			}
		case *pg.RangeFunction:
			if n.Alias == nil && namedAt(n.Functions[0].GetList().Items[0]) == location {
				end = t.endOfExpression(first)
			}
		}
	})
	if end >= 0 {
		t.suffixes[end] = " AS " + sqlfront.QuoteIdentifier(name)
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

// namedAt is the location of the call from which an expression has its name, or -1.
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
func (t *sqlText) endOfExpression(first int) int {
	for next := t.tokens[first].Next; next < len(t.tokens); next = t.tokens[next].Next {
		if !slices.Contains(afterExpression, t.key(next)) {
			continue
		}
		if _, err := sqlfront.ParseExpression(t.sql[t.tokens[first].Start:t.tokens[next].Start]); err == nil {
			return next - 1
		}
	}
	return len(t.tokens) - 1
}

// definitionText is the text of a view or a block.
type definitionText struct {
	whole *sqlText
	block *sqlfront.CreateBlock // nil for a view
	body  *sqlText              // of a function, if it is a string
}

func openDefinition(r *catalog.Relation) (*definitionText, error) {
	zone, _ := datetime.LoadZone(r.Query.TimeZone) // translation reports a zone that is not known
	if !r.IsBlock() {
		query, err := sqlfront.ParseQuery(r.Query.SQL)
		if err != nil {
			return nil, err
		}
		return &definitionText{whole: newText(r.Query.SQL, query.Select, zone)}, nil
	}
	block, err := parseBlock(r.Query.SQL)
	if err != nil {
		return nil, err
	}
	d := &definitionText{whole: newText(r.Query.SQL, nil, zone), block: block}
	if block.Query != nil {
		d.whole.query = block.Query.Select
	}
	if block.Function != nil && block.Function.SqlBody == nil {
		d.body = newText(r.Routine.Body, nil, zone)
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

// at gives the text from whose start the location of a place counts.
func (d *definitionText) at(place translate.Place) *sqlText {
	if place.InBody && d.body != nil {
		return d.body
	}
	return d.whole
}

// store gives a copy of the definition the changed text, and a name.
func (d *definitionText) store(r *catalog.Relation, name string) error {
	if d.block == nil {
		r.Name, r.Query.SQL = name, d.whole.String()
		return nil
	}
	d.renameBlock(name)
	if d.body != nil {
		option := d.block.Options[slices.IndexFunc(d.block.Options, func(o *pg.DefElem) bool { return o.Defname == "as" })]
		at := d.whole.tokenAt(option.Location) + 1
		d.whole.replace(at, at, quoted(d.body.String()))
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
	defined := slices.IndexFunc(d.whole.tokens, func(token sqlfront.Token) bool { return token.Key == "(" }) - 1
	d.whole.replace(defined, defined, sqlfront.QuoteIdentifier(name))
	for _, t := range []*sqlText{d.whole, cmp.Or(d.body, d.whole)} {
		for i, token := range t.tokens {
			isParameter := func(p sqlfront.Parameter) bool { return i+2 < len(t.tokens) && p.Name == t.tokens[i+2].Name }
			if token.Name == d.block.Name.Relname && t.key(i+1) == "." && slices.ContainsFunc(d.block.Parameters, isParameter) {
				t.replace(i, i, sqlfront.QuoteIdentifier(name))
			}
		}
	}
}
