package pgcatalog

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

//go:embed relations.txt
var relationsText string

// systemClasses has the relations of relations.txt, by qualified name.
var systemClasses = sync.OnceValue(func() map[string]*class {
	byName := map[string]*class{}
	for line := range strings.Lines(relationsText) {
		if words := strings.Fields(line); words[0] != "#" {
			byName[words[0]] = parseClass(words)
		}
	}
	return byName
})

func parseClass(words []string) *class {
	schema, name, _ := strings.Cut(words[0], ".")
	oid, _ := strconv.ParseUint(words[1], 10, 32)
	r := &class{oid: uint32(oid), schema: schema, name: name, kind: words[2]}
	for _, word := range words[3:] {
		word, notNull := strings.CutSuffix(word, "!")
		name, typeName, _ := strings.Cut(word, ":")
		kind, _ := types.ByName(typeName)
		r.columns = append(r.columns, catalog.Column{Name: name, Type: kind.Type(), NotNull: notNull})
	}
	return r
}

// classOID is the OID of a relation of pg_catalog.
func classOID(name string) uint32 { return systemClasses()[catalog.SystemSchema+"."+name].oid }

// Columns returns the columns of a relation of this package, or nil. Those of a table end with tableoid.
func Columns(schema, name string) []graph.Column {
	if schema != catalog.SystemSchema && schema != catalog.InformationSchema {
		return nil
	}
	r := systemClasses()[schema+"."+name]
	if r == nil {
		return nil
	}
	columns := make([]graph.Column, len(r.columns), len(r.columns)+1)
	for i, column := range r.columns {
		columns[i] = graph.Column{Name: column.Name, Type: column.Type}
	}
	if r.kind == tableKind {
		columns = append(columns, graph.Column{Name: catalog.TableOIDName, Type: types.OID.Type()})
	}
	return columns
}

// sources has, by qualified name, the relations that may have rows.
var sources = sync.OnceValue(func() map[string]source {
	byName := map[string]source{}
	for schema, groups := range map[string][]map[string]source{
		catalog.SystemSchema: {
			classSources(), keySources(), typeSources(), userTypeSources(), functionSources(), roleSources(), serverSources(), sessionSources(),
			lockSources(), statisticsSources(), zoneSources(), sequenceSources(), extensionSources(),
		},
		catalog.InformationSchema: {informationSources(), userTypeInformation(), constraintSources(), grantSources(), standardSequenceSources()},
	} {
		for _, group := range groups {
			for name, source := range maps.All(group) {
				byName[schema+"."+name] = source
			}
		}
	}
	return byName
})

// Read gives a query the rows of one of this package's relations.
//
// information_schema.columns lists materialized views, which PostgreSQL leaves out, for the tools that
// look nowhere else. A query that also reads pg_attribute can find them there, and would count them
// twice, so it gets PostgreSQL's answer.
func (c Catalog) Read(scan *graph.System, query *graph.Graph) []*train.Train {
	if scan.Sequence != 0 {
		return c.readSequence(scan)
	}
	source := sources()[scan.Name]
	if source == nil {
		return nil
	}
	c.standardColumns = slices.ContainsFunc(query.Boxes, func(box *graph.Box) bool {
		other, ok := box.Spec.(*graph.System)
		return ok && other.Name == catalog.SystemSchema+".pg_attribute"
	})
	return source.read(&c, systemClasses()[scan.Name], scan.Columns)
}
