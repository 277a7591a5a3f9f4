package api

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/internal/editor/network"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// entry is what all the objects of the catalog have.
type entry struct {
	Name    string       `json:"name"`
	Kind    catalog.Kind `json:"kind"`
	Owner   string       `json:"owner"`
	Owned   bool         `json:"owned"`
	Comment string       `json:"comment,omitempty"`
}

type relationEntry struct {
	entry
	Columns  []network.Column `json:"columns"`
	RowType  string           `json:"row_type,omitempty"`
	Readable bool             `json:"readable"`
}

type connectorEntry struct {
	entry
	Driver    catalog.Driver  `json:"driver"`
	Into      string          `json:"into"`
	From      string          `json:"from,omitempty"`
	Paused    bool            `json:"paused"`
	SQL       string          `json:"sql,omitempty"`
	Generator *generatorEntry `json:"generator,omitempty"`
}

type generatorEntry struct {
	catalog.Generator
	Seed string `json:"seed"` // too long for a number of JavaScript's
}

type rowTypeEntry struct {
	entry
	Columns []network.Column `json:"columns"`
	UsedBy  []string         `json:"used_by"`
}

type superboxEntry struct {
	entry
	SQL string `json:"sql"`
}

type functionEntry struct {
	Name      string `json:"name"`
	Signature string `json:"signature"`
	Result    string `json:"result"`
	Aggregate bool   `json:"aggregate,omitempty"`
}

type listing struct {
	Relations  []relationEntry  `json:"relations"`
	Connectors []connectorEntry `json:"connectors"`
	RowTypes   []rowTypeEntry   `json:"row_types"`
	Superboxes []superboxEntry  `json:"superboxes"`
	Functions  []functionEntry  `json:"functions"`
	Roles      []string         `json:"roles"`
}

func (s *service) catalog(r *request) (any, error) {
	v := s.viewer(r)
	l := &listing{[]relationEntry{}, []connectorEntry{}, []rowTypeEntry{}, []superboxEntry{}, []functionEntry{}, []string{}}
	shown := slices.DeleteFunc(v.Catalog.Objects(), func(o *catalog.Relation) bool { return o.IsTemporary() || !v.Catalog.MayInspect(v.Role, o) })
	slices.SortFunc(shown, func(a, b *catalog.Relation) int { return strings.Compare(a.Name, b.Name) })
	users := map[uint64][]string{}
	for _, o := range shown {
		for _, id := range o.Uses() {
			users[id] = append(users[id], o.Label())
		}
	}
	for _, o := range shown {
		if o.Schema == catalog.PublicSchema || o.IsConnector() { // drawings use only the former, and the network controls the latter
			l.add(o, users[o.ID], v)
		}
	}
	for _, role := range v.Catalog.Policy().Roles() {
		if !role.ID.IsPredefined() && v.CheckViews("pg_catalog.pg_roles") == nil {
			l.Roles = append(l.Roles, role.Name)
		}
	}
	return l, nil
}

func (l *listing) add(o *catalog.Relation, users []string, v sysview.Viewer) {
	policy := v.Catalog.Policy()
	e := entry{o.Label(), o.Kind, policy.Name(v.Catalog.Owner(o)), policy.Owns(v.Role, o.Object()), o.Comment}
	columns := make([]network.Column, len(o.Columns))
	for i, column := range o.Columns {
		columns[i] = network.Column{Name: column.Name, Type: column.Type.String(), IsTime: column.IsTime}
	}
	nameOf := func(id uint64) string { return cmp.Or(v.Catalog.ByID(id), &catalog.Relation{}).Label() }
	switch {
	case o.IsConnector():
		c := connectorEntry{entry: e, Driver: o.Connector.Driver, Into: nameOf(o.Connector.Into), From: nameOf(o.Connector.From), Paused: o.Connector.Paused, SQL: v.Reader().Restate(o.Query, o)}
		if options := o.Connector.Generator; o.Connector.Driver == catalog.GeneratorDriver {
			c.Generator = &generatorEntry{options, strconv.FormatInt(options.Seed, 10)}
		} else if o.Connector.ReachesOut() {
			c.SQL = deparse.CreateStatement(o, v.Reader())
		}
		l.Connectors = append(l.Connectors, c)
	case o.Kind == catalog.Secret || o.Kind == catalog.Sequence || o.Enum != nil: // the editor has no use for these
	case o.Routine != nil:
		l.Functions = append(l.Functions, functionEntry{o.Routine.Name, o.Name, o.Routine.Result.String(), o.Kind == catalog.Aggregate})
	case o.Kind == catalog.RowType:
		l.RowTypes = append(l.RowTypes, rowTypeEntry{e, columns, append([]string{}, users...)})
	case o.Kind == catalog.Superbox:
		l.Superboxes = append(l.Superboxes, superboxEntry{e, v.Reader().Restate(o.Query, o)})
	default:
		l.Relations = append(l.Relations, relationEntry{entry: e, Columns: columns, Readable: v.MayRead([]uint64{o.ID}), RowType: nameOf(o.RowType)})
	}
}

func language(*request) (any, error) { return vocabulary(), nil }

var vocabulary = sync.OnceValue(func() object {
	keywords := slices.Clone(sqlfront.OwnWords)
	for _, keyword := range sqlfront.Keywords() {
		keywords = append(keywords, keyword.Word)
	}
	reserved := slices.DeleteFunc(slices.Clone(keywords), func(word string) bool { return !sqlfront.IsReserved(word) })
	var typeNames []string
	for _, kind := range types.All() {
		if !kind.IsArray() && !kind.IsReference() && !kind.IsVector() && kind != types.Unknown && kind != types.Enum {
			typeNames = append(typeNames, kind.String(), kind.ShortName())
		}
	}
	return object{
		"keywords": sortedSet(keywords), "reserved": sortedSet(reserved), "types": sortedSet(typeNames),
		"functions": callable(builtin.Declarations()), "aggregates": callable(aggregate.Declarations()),
	}
})

func callable(declarations iter.Seq[builtin.Declaration]) (names []string) {
	for d := range declarations {
		if !d.Internal && unicode.IsLetter(rune(d.Name[0])) {
			names = append(names, d.Name)
		}
	}
	return sortedSet(names)
}

func sortedSet(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
