// Package failing tracks the rows of a continuous query that cannot be computed, as by a division by zero.
//
// Boxes always leave such a row out, so a query's result is that of its sound rows. A materialized view
// and an EMIT CHANGES cursor also count the failing rows in a Set, as they are added and retracted, and
// give an error in place of the result while there are any. A view's History says at which positions it had some.
package failing

import (
	"fmt"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/exec/rejects"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
)

// maxText is how much is kept of a failure's message, of its detail, and of its row.
const maxText = 600

// Row describes a row that cannot be computed. It never changes once a reader may have seen it.
type Row struct {
	Code            sqlerr.Code
	Message, Detail string
	Values          string // as the failing box saw them
	Trace
	LookedUp bool // what failed is something that the row looked up
}

// Trace quotes the stored row from which a failing one comes. It is zero if that is not known.
type Trace struct {
	Relation, Stored string
	Source           Source
}

// Source is a relation, with the columns that it has at some time.
type Source struct {
	ID             uint64
	Slots, Columns int
}

// SourceOf gives that of a definition.
func SourceOf(relation *catalog.Relation) Source {
	return Source{ID: relation.ID, Slots: relation.Width(), Columns: len(relation.Columns)}
}

// HasColumnsOf reports whether it is the same relation as an earlier source, and has lost no column since.
func (s Source) HasColumnsOf(earlier Source) bool {
	return s.ID == earlier.ID && s.Slots-s.Columns == earlier.Slots-earlier.Columns
}

// NewRow describes a failure, given the row's values as text.
func NewRow(cause error, values string) Row {
	err := sqlerr.From(cause)
	return Row{Code: err.Code, Message: excerpt(err.Message), Detail: excerpt(err.Detail), Values: excerpt(values)}
}

func excerpt(text string) string { return rejects.Excerpt(text, maxText) }

// TraceTo names the stored row from which the failing one comes.
func (f *Row) TraceTo(relation *catalog.Relation, values string) {
	f.Trace = Trace{Relation: relation.Label(), Stored: excerpt(values), Source: SourceOf(relation)}
}

// Untraced gives the row without the stored one.
func (f *Row) Untraced() *Row {
	untraced := *f
	untraced.Trace = Trace{}
	return &untraced
}

// mayBe reports whether two descriptions may be of one row. Traces tell rows apart only if they quote the same columns.
func (f *Row) mayBe(other *Row) bool {
	return f.Values == other.Values && f.Message == other.Message && (f.Source != other.Source || f.Stored == other.Stored)
}

// key is the same for a row's addition and its retraction, only one of which may have been traced.
func (f *Row) key() string {
	return strings.Join([]string{string(f.Code), f.Message, f.Detail, f.Values}, "\x00")
}

func rowOfKey(key string) *Row {
	parts := strings.SplitN(key, "\x00", 4)
	return &Row{Code: sqlerr.Code(parts[0]), Message: parts[1], Detail: parts[2], Values: parts[3]}
}

func (f *Row) archive(a *state.Archive) {
	for _, text := range []*string{(*string)(&f.Code), &f.Message, &f.Detail, &f.Values, &f.Relation, &f.Stored} {
		state.String(a, text)
	}
	state.Int(a, &f.Source.ID)
	state.Int(a, &f.Source.Slots, &f.Source.Columns)
	state.Bool(a, &f.LookedUp)
}

// ViewError is the error for a read of a view that has the row. A message may quote a value, so a role
// that may not read the row gets only those messages that never do.
func (f *Row) ViewError(view string, mayRead bool) *sqlerr.Error {
	if f.Message == "" || !mayRead && f.Code != sqlerr.DivisionByZero && f.Code != sqlerr.CardinalityViolation {
		return sqlerr.New(f.Code, `a row of materialized view "%s" cannot be computed`, view)
	}
	err := sqlerr.New(f.Code, "%s", f.Message).WithWhere(`materialized view "%s"`, view)
	if mayRead {
		err.Detail = f.DetailWithRow()
	}
	return err
}

// ViewHint says how to make a view that has the row readable again.
func (f *Row) ViewHint() string {
	if f.LookedUp {
		return "A lookup is made only once. Mend what was looked up, and then drop this view and create it again. " +
			"ALTER MATERIALIZED VIEW … SET (on_error = 'skip') accepts what the lookup found."
	}
	return "Change or delete the row, or replace the view's query. ALTER MATERIALIZED VIEW … SET (on_error = 'skip') leaves such rows out."
}

// DetailWithRow is the failure's detail, followed by the row.
func (f *Row) DetailWithRow() string {
	row := fmt.Sprintf("Failing row contains (%s).", f.Values)
	if f.Relation != "" {
		row = fmt.Sprintf(`Failing row of "%s" contains (%s).`, f.Relation, f.Stored)
	}
	return strings.TrimSpace(f.Detail + " " + row)
}
