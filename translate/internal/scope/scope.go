// Package scope resolves the names of columns and FROM items by SQL's rules: the innermost level that
// has a name wins, and two matches on one level are an error.
package scope

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// The columns that a streaming window adds to a scope.
const (
	WindowStart = "window_start"
	WindowEnd   = "window_end"
)

// Database is the name of the only database, by which any name may be qualified.
const Database = "aurora"

// Scope is the names that one level of a statement adds to those around it. A nil Scope has none.
type Scope struct {
	parent *Scope
	Names
}

// Of makes an outermost scope.
func Of(names Names) *Scope { return &Scope{Names: names} }

// With makes a scope inside this one.
func (s *Scope) With(names Names) *Scope { return &Scope{parent: s, Names: names} }

// Item finds the FROM item that the qualifier of a column names.
func (s *Scope) Item(qualifier []string) (Item, error) {
	if len(qualifier) == 3 && qualifier[0] == Database {
		qualifier = qualifier[1:]
	}
	name := qualifier[len(qualifier)-1]
	for ; s != nil && len(qualifier) <= 2; s = s.parent {
		matches := lists.Filter(s.Items, func(it Item) bool { return it.Name == name && (len(qualifier) == 1 || it.isIn(qualifier[0])) })
		if len(matches) > 1 {
			return matches[0], sqlerr.New(sqlerr.AmbiguousAlias, "table reference %q is ambiguous", name)
		}
		if len(matches) > 0 {
			return matches[0], nil
		}
	}
	return Item{}, sqlerr.New(sqlerr.UndefinedTable, "missing FROM-clause entry for table %q", name)
}

func (it Item) isIn(schema string) bool {
	return it.Schema == schema || schema == catalog.TempSchema && catalog.IsTemporarySchema(it.Schema)
}

// Column finds the field that a name means. The words before the last are its qualifier.
func (s *Scope) Column(words []string) (Field, error) {
	qualifier, name := words[:len(words)-1], words[len(words)-1]
	var matches Fields
	if len(qualifier) == 0 {
		matches = s.innermost(name)
	} else if item, err := s.Item(qualifier); err != nil {
		return Field{}, err
	} else {
		matches = item.Fields.Named(name)
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Field{}, sqlerr.New(sqlerr.AmbiguousColumn, "column reference %q is ambiguous", name)
	case len(qualifier) > 0:
		return Field{}, sqlerr.New(sqlerr.UndefinedColumn, "column %s does not exist", strings.Join(words, "."))
	}
	return Field{}, s.errUndefined(name)
}

func (s *Scope) innermost(name string) (matches Fields) {
	for ; s != nil && len(matches) == 0; s = s.parent {
		matches = s.Fields.Named(name)
	}
	return matches
}

// WholeRow finds the innermost FROM item of a name, provided that no column on any level has that name.
func (s *Scope) WholeRow(name string) (Item, bool) {
	if name == "" || len(s.innermost(name)) > 0 {
		return Item{}, false
	}
	for ; s != nil; s = s.parent {
		if at := slices.IndexFunc(s.Items, func(it Item) bool { return it.Name == name }); at >= 0 {
			return s.Items[at], true
		}
	}
	return Item{}, false
}

// errUndefined is the error for an unqualified name that means no column, with a guess at what was meant.
func (s *Scope) errUndefined(name string) error {
	err := sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
	if name == WindowStart || name == WindowEnd {
		return err.WithHint("A WINDOW clause offers it to the select list, HAVING and ORDER BY, outside aggregates. tumble() and hop() offer it everywhere.")
	}
	for ; s != nil; s = s.parent {
		if at := slices.IndexFunc(s.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) }); at >= 0 {
			return err.WithHint(`Perhaps you meant to reference the column "%s".`, s.Fields[at].Name)
		}
	}
	return err
}
