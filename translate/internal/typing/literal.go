package typing

import (
	"regexp"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/scalar"
)

// WrittenAt is the time zone and the instant at which a text was written. The meaning of its literal dates
// and times depends on them.
type WrittenAt struct {
	Zone  *datetime.Zone
	Now   int64
	Names Names // or nil
}

// Names finds the relations that a text names in strings.
type Names interface {
	// RelationInString gives the user's relation that a constant of type regclass means, or nil. It fails if a new text names none at all.
	RelationInString(text string, location int32) (relation *catalog.Relation, isStored bool, err error)
	// AsWritten gives a type with the labels that its enums had when the text was written.
	AsWritten(typ types.Type) types.Type
	// NoteLabels is told of a literal that has been read by labels which have since been renamed.
	NoteLabels(text string, value train.Value, location int32)
	// NoteTime is told of a literal date or time whose value has been fixed.
	NoteTime(text string, value train.Value, location int32)
}

// Written gives the context in which literals are being read.
func (t *Typer) Written() WrittenAt { return t.written }

// SetWritten changes the context in which literals are read, as for the text of a view.
func (t *Typer) SetWritten(at WrittenAt) { t.written = at }

// Parse reads a literal as a value of a type. Unlike data, a literal may be 'now' or 'today'.
func (t *Typer) Parse(text string, typ types.Type, location int32) *expr.Expr {
	if typ.Kind == types.RegClass && t.written.Names != nil {
		// A session looks up the names in its own statement, and reports what is missing.
		relation, isStored, err := t.written.Names.RelationInString(text, location)
		if (isStored || t.config.Eval.Session == nil) && t.report.Check(err, location) && relation != nil {
			return t.relationConstant(relation, location)
		}
	}
	if typ.Element().IsReference() {
		name := types.Text.Type()
		if typ.IsArray() {
			name = name.Array()
		}
		return t.Reference(t.Parse(text, name, location), typ, location)
	}
	value, at := train.Value{Type: typ}, t.written
	var err error
	switch typ.Kind {
	case types.Date:
		value.Int, err = datetime.ParseDateAt([]byte(text), at.Zone, at.Now)
	case types.Time:
		value.Int, err = datetime.ParseTimeAt([]byte(text), at.Zone, at.Now)
	case types.Timestamp:
		value.Int, err = datetime.ParseTimestampAt([]byte(text), at.Zone, at.Now)
	case types.Timestamptz:
		value.Int, err = datetime.ParseTimestamptzAt([]byte(text), at.Zone, at.Now)
	default:
		written := typ
		if at.Names != nil && typ.Contains(IsEnum) {
			written = at.Names.AsWritten(typ)
		}
		value, err = codec.Parse(written, text, at.Zone)
		if value.Type = typ; written != typ && err == nil {
			at.Names.NoteLabels(text, value, location)
		}
	}
	if !t.report.Check(err, location) {
		return scalar.Null(typ)
	}
	e := t.relativeTime(text, expr.NewConst(value), location)
	if kind := typ.Kind.Element(); e.Op == expr.Const && at.Names != nil && (kind.IsTimestamp() || kind == types.Date || kind == types.Time) {
		at.Names.NoteTime(text, value, location)
	}
	return e
}

// Reference casts a constant name or OID to a type such as regclass, or to an array of those. The cast is
// done at once if there is a session whose catalog can be asked.
func (t *Typer) Reference(constant *expr.Expr, typ types.Type, location int32) *expr.Expr {
	cast := &expr.Expr{Op: expr.Cast, Type: typ, Args: []*expr.Expr{constant}}
	if t.checkSessionUse(cast, location); t.config.Eval.Session == nil {
		return cast
	}
	value, known, err := t.Evaluate(cast)
	if !t.report.Check(err, location) || !known {
		return scalar.Null(typ)
	}
	return expr.NewConst(value)
}

// relationConstant is a relation as a value of type regclass. A session, if there is one, says what it is called.
func (t *Typer) relationConstant(relation *catalog.Relation, location int32) *expr.Expr {
	oid, typ := catalog.OID(relation.ID), types.RegClass.Type()
	if !t.config.Connector {
		if named := t.Reference(expr.NewConst(train.Int(types.OID, int64(oid))), typ, location); named.Op == expr.Const {
			return named
		}
	}
	return expr.NewConst(train.Value{Type: typ, Text: string(codec.AppendReference(nil, oid, relation.Name))})
}

// MayBeRelative reports whether a text has a word by which a literal names the present.
func MayBeRelative(text string) bool { return relativeWord.MatchString(text) }

// The words by which a literal names the present.
var (
	relativeWord = regexp.MustCompile(`(?i)\b(?:now|today|tomorrow|yesterday)\b`)
	daysAhead    = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}
	bareTime     = regexp.MustCompile(`^[0-9:.]+$`)
)

// relativeTime makes a literal such as 'now' or 'today' follow the clock, in the text of a result that is kept
// current. Any other literal keeps the value that it had when it was written, which is given. That includes
// those in a plain view or a routine, as in PostgreSQL's views.
func (t *Typer) relativeTime(text string, value *expr.Expr, location int32) *expr.Expr {
	kind, word := value.Type.Kind, ""
	if !t.clock.EmitsChanges() || !t.clock.InStatement() {
		return value
	}
	if kind.IsTimestamp() || kind == types.Date || kind == types.Time {
		word = strings.ToLower(relativeWord.FindString(text))
	}
	if word != "" || kind == types.Interval {
		t.clock.NoteLiteral(value, location)
	}
	if word == "" || !t.clock.Advances() {
		return value
	}
	e := t.clock.NoteCall(temporal.Now(), present.Place{Location: location})
	if word != "now" {
		e = t.Apply("+", t.convert(scalar.Synthetic(e), types.Date.Type(), expr.Cast), scalar.Integer(daysAhead[word]))
	}
	if rest := strings.TrimSpace(relativeWord.ReplaceAllString(text, "")); rest != "" {
		time, err := datetime.ParseTime([]byte(rest))
		if word == "now" || err != nil || !bareTime.MatchString(rest) {
			return t.report.Invalid(t.clock.ErrFrozen(e).At(location))
		}
		e = t.Apply("+", e, expr.NewConst(train.Int(types.Time, time)))
	}
	return t.convert(scalar.Synthetic(e), value.Type, expr.Cast)
}
