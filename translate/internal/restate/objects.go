package restate

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/sqlfront/edit"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// object gives an object its present name.
func (w *writer) object(o resolve.Object) {
	at, object := o.Name.Location, w.reader.Catalog.ByID(o.ID)
	isRoutine := object != nil && object.Routine != nil
	words := w.reader.PresentName(o, w.mentions.Captured[at] || isRoutine && w.style == Strict)
	first, last := w.NameAt(at)
	if w.Key(first+1) == "=" && w.stored.Of.Kind == catalog.Aggregate { // an option whose value is a string
		first, last = first+2, first+2
	}
	switch {
	case o.Class != catalog.ConstantName:
		w.rename(first, last, words)
	case !slices.Equal(words, writtenWords(o.Name)):
		w.Replace(first, first, sqlfront.QuoteLiteral(sqlfront.QuoteWords(words)))
	}
	if function := w.mentions.Functions[at]; isRoutine && function != nil && function.Alias == nil && object.Routine.Name != o.Name.Relname {
		w.Append(w.functionEnd(function), " AS "+sqlfront.QuoteIdentifier(o.Name.Relname)) // which names its column too
	}
	if r := w.relations[o.ID]; r != nil && isFromItem(o) {
		w.fromItem(r, o, sqlfront.QuoteWords(words))
	}
}

// functionEnd finds the last token of a call in FROM, before any alias.
func (w *writer) functionEnd(function *pg.RangeFunction) int {
	first, last := w.NameAt(syntax.FirstCall(function).Location)
	open := last + 1
	if function.IsRowsfrom {
		open = first - 1
	}
	if function.Ordinality {
		return w.Tokens[open].Next + 1
	}
	return w.Tokens[open].Next - 1
}

func writtenWords(name *pg.RangeVar) []string {
	return slices.DeleteFunc([]string{name.Catalogname, name.Schemaname, name.Relname}, func(word string) bool { return word == "" })
}

// header gives a function, an aggregate or a superbox its present name in the statement that created it.
func (w *writer) header() {
	block := w.stored.Of
	at := w.Find(strings.ToLower(block.Keyword())) + 1
	if w.Key(at) == "if" && w.Key(at+1) == "not" {
		at += 3
	}
	first, last := w.NameAt(int32(w.Tokens[at].Start))
	words := []string{block.Schema, block.CalledName()}
	if listed := w.reader.Path.Listed(); first == last && len(listed) > 0 && listed[0] == block.Schema {
		words = words[1:]
	}
	w.rename(first, last, words)
}

// quotedBody puts an edited body in place of the string that follows AS.
func (w *writer) quotedBody(body *writer) {
	text, quote := body.String(), "$function$"
	if text == body.SQL {
		return
	}
	for strings.Contains(text+"$", quote) {
		quote = "$_" + quote[1:]
	}
	for i := 0; i < len(w.Tokens); i = w.Tokens[i].Next {
		if w.Key(i) == "as" {
			w.Replace(i+1, i+1, quote+text+quote)
		}
	}
}

// pinCalls keeps the overloads that have been created since from taking over a call.
func (w *writer) pinCalls() {
	called := map[int32]*catalog.Routine{}
	for _, o := range w.mentions.Objects {
		if object := w.reader.Catalog.ByID(o.ID); object != nil {
			called[o.Name.Location] = object.Routine
		}
	}
	for _, call := range once(w.mentions.Calls, (*pg.FuncCall).GetLocation) {
		first, last := w.NameAt(call.Location)
		switch routine := called[call.Location]; {
		case routine != nil && len(w.reader.Catalog.Routines(routine.Name)) > 1:
			w.castArguments(call, routine, w.Items(last+1))
		case routine == nil && len(call.Funcname) == 1 && len(w.reader.Catalog.Routines(w.Tokens[first].Name)) > 0:
			w.rename(first, last, []string{catalog.SystemSchema, w.Tokens[first].Name})
		}
	}
}

func (w *writer) castArguments(call *pg.FuncCall, routine *catalog.Routine, items []edit.Range) {
	for i, arg := range call.Args {
		from, to, parameter := items[i].From, items[i].From, i
		if named := arg.GetNamedArgExpr(); named != nil {
			parameter = slices.IndexFunc(routine.Parameters, func(p catalog.Parameter) bool { return p.Name == named.Name })
			if from += 2; w.Key(from-1) == ":" { // as in :=
				from++
			}
		} else if w.Key(from) == "distinct" || w.Key(from) == "all" {
			from++
		}
		for to < items[i].To && w.Key(to) != "order" {
			to = w.Tokens[to].Next
		}
		w.InsertBefore(from, "CAST(")
		w.Append(to-1, " AS "+w.reader.TypeName(routine.Parameters[parameter].Type)+")")
	}
}

// time writes out a literal that would now, or in the reader's time zone, mean another date or time.
func (w *writer) time(literal resolve.Literal) {
	typ := literal.Value.Type
	depends := typing.MayBeRelative(literal.Text)
	if !depends && typ.Kind.Element() == types.Timestamptz && !w.reader.isIn(w.stored.TimeZone) {
		there, _ := datetime.LoadZone("Etc/GMT-14")
		for _, zone := range []*datetime.Zone{nil, there} {
			value, err := codec.Parse(typ, literal.Text, zone)
			depends = depends || err != nil || !value.Identical(literal.Value)
		}
	}
	if depends && literal.Location >= 0 {
		w.respell(literal)
	}
}

// respell writes a literal as the reader would be shown its value.
func (w *writer) respell(literal resolve.Literal) {
	at := w.TokenAt(literal.Location)
	w.Replace(at, at, sqlfront.QuoteLiteral(codec.Format(literal.Value, w.reader.Zone)))
}
