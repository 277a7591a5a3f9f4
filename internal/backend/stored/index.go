package stored

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Indexes translates those of a table or a materialized view, oldest first.
func Indexes(relation *catalog.Relation, among *catalog.Snapshot) (indexes []*graph.Index, _ error) {
	for _, part := range among.PartsOfKind(relation, catalog.Index) {
		index, err := translateIndex(part, relation, among)
		if err != nil {
			return indexes, err
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}

func translateIndex(part, relation *catalog.Relation, among *catalog.Snapshot) (_ *graph.Index, err error) {
	definition := part.Index
	index := &graph.Index{
		ID: part.ID, Name: part.Name, Clustered: definition.IsClustered(),
		Uniqueness: uniqueness(definition, relation), NullsNotDistinct: definition.NullsNotDistinct,
	}
	for _, text := range definition.Expressions() { // one statement has written them all
		index.TimeZone, index.Style = text.TimeZone, text.Style
	}
	for _, key := range definition.Keys {
		k, err := translateKey(key, relation, among)
		if err != nil {
			return nil, err
		}
		index.Keys = append(index.Keys, k)
	}
	if definition.Where != nil {
		if index.Where, err = overSlots(definition.Where, translate.IndexPredicateClause, relation, among); err != nil {
			return nil, err
		}
	}
	if !index.Clustered {
		index.Signature, err = signature(index)
	}
	return index, err
}

func translateKey(key catalog.IndexKey, relation *catalog.Relation, among *catalog.Snapshot) (k graph.IndexKey, err error) {
	k = graph.IndexKey{Descending: key.Descending, NullsFirst: key.NullsFirst}
	if key.Expression == nil {
		column := relation.Numbered(key.Column)
		k.Value, k.Label = expr.NewColumn(relation.Slot(column), relation.Columns[column].Type), sqlfront.QuoteIdentifier(relation.Columns[column].Name)
	} else if k.Value, err = overSlots(key.Expression, translate.IndexKeyClause, relation, among); err == nil {
		k.Label = label(Reader(among, catalog.Path{}, nil).Canonical(key.Expression, relation, true), k.Value)
	}
	return k, err
}

// label puts the text of an expression in parentheses, unless it looks like a call of a function.
func label(text string, value *expr.Expr) string {
	if value.Op == expr.Coalesce || value.Op == expr.Call && unicode.IsLetter(rune(value.Name[0])) {
		return text
	}
	return "(" + text + ")"
}

func uniqueness(index *catalog.IndexDefinition, of *catalog.Relation) graph.Uniqueness {
	switch {
	case !index.Unique:
		return graph.NotUnique
	case index.IsClustered():
		return graph.UniqueAtOnce
	case of.IsPersistent() || of.Mirror != nil:
		return graph.UniqueWhenRead
	case index.Timing != catalog.NotDeferrable:
		return graph.UniqueLater
	}
	return graph.UniqueAtOnce
}

// overSlots translates an expression of an index, and folds its constants as those of a query are, so that the two can be matched.
func overSlots(text *catalog.Query, clause translate.RowClause, relation *catalog.Relation, among *catalog.Snapshot) (*expr.Expr, error) {
	zone, err := datetime.LoadZone(text.TimeZone)
	if err != nil {
		return nil, err
	}
	at := &eval.Env{Zone: zone, Style: text.Style, Now: text.Time}
	value, err := translate.StoredRow(relation, text, clause, Environment(among, at))
	if err != nil {
		return nil, err
	}
	if folded, err := eval.Fold(value, at); err == nil { // or else each row meets the error
		value = folded
	}
	return value.Renumber(relation.Slot), nil
}

// signature writes down all that the entries of an index depend on.
func signature(index *graph.Index) (string, error) {
	var text strings.Builder
	fmt.Fprint(&text, index.Uniqueness == graph.UniqueWhenRead, index.NullsNotDistinct, index.TimeZone, index.Style)
	for _, key := range index.Keys {
		fmt.Fprint(&text, ";", key.Descending, key.NullsFirst)
	}
	for _, value := range index.Expressions() {
		if value.Op == expr.Column { // whatever is done to its type within a slot leaves the keys as they are
			fmt.Fprint(&text, ";", value.Index)
		} else if err := json.NewEncoder(&text).Encode(value); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}
