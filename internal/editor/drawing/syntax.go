package drawing

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/catalog"
)

// eachChild visits the nodes directly under one of a syntax tree.
func eachChild(parent proto.Message, visit func(proto.Message)) {
	parent.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if field.Message() != nil && field.IsList() {
			for i, list := 0, value.List(); i < list.Len(); i++ {
				visit(list.Get(i).Message().Interface())
			}
		} else if field.Message() != nil {
			visit(value.Message().Interface())
		}
		return true
	})
}

func words(nodes []*pg.Node) []string {
	return mapped(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}

func last[T any](list []T) T { return at(list, len(list)-1) }

// isPublic reports whether the schema written before a name, if any, is the one in which drawings define things.
func isPublic(schema string) bool { return schema == "" || schema == catalog.PublicSchema }

// reference is a place where a query names a relation or a superbox.
type reference struct {
	name      string
	location  int
	qualified bool // by a schema, so that no WITH query can be meant
	isCall    bool
	hasAlias  bool
	// inCall is the location of the tumble() or hop() that takes its name from this argument, or 0.
	inCall     int
	isArgument bool
}

// references are what a query needs from outside it.
type references struct {
	list    []reference // in the order of the text
	defined nameSet     // the names of its own WITH queries
	// takesRelations reports whether a function in FROM is a superbox.
	takesRelations func(name string) bool
}

func referencesOf(query *pg.SelectStmt, isSuperbox func(string) bool) *references {
	r := &references{defined: nameSet{}, takesRelations: isSuperbox}
	r.walk(query, nameSet{})
	slices.SortFunc(r.list, func(a, b reference) int { return a.location - b.location })
	return r
}

func (r *references) walk(node proto.Message, bound nameSet) {
	switch node := node.(type) {
	case *pg.WithClause:
		return // the case for its SELECT has walked it
	case *pg.SelectStmt:
		bound = r.with(node.WithClause, bound)
	case *pg.RangeVar:
		r.add(reference{name: node.Relname, location: int(node.Location), qualified: node.Schemaname != "", hasAlias: node.Alias != nil}, bound)
	case *pg.RangeFunction:
		r.call(node.Functions[0].GetList().Items[0].GetFuncCall(), node.Alias != nil, bound)
	}
	eachChild(node, func(child proto.Message) { r.walk(child, bound) })
}

func (r *references) add(ref reference, bound nameSet) {
	if ref.qualified || ref.isCall || !bound[ref.name] {
		r.list = append(r.list, ref)
	}
}

func (r *references) with(with *pg.WithClause, bound nameSet) nameSet {
	if with == nil {
		return bound
	}
	bound = maps.Clone(bound)
	for _, node := range with.Ctes {
		cte := node.GetCommonTableExpr()
		bound[cte.Ctename] = bound[cte.Ctename] || with.Recursive
		r.walk(cte.Ctequery, bound)
		bound[cte.Ctename], r.defined[cte.Ctename] = true, true
	}
	return bound
}

// call notes a function in FROM, and those of its arguments that name relations.
func (r *references) call(call *pg.FuncCall, hasAlias bool, bound nameSet) {
	name, arguments, inCall := last(words(call.GetFuncname())), call.GetArgs(), 0
	switch {
	case (name == "tumble" || name == "hop") && len(arguments) > 0:
		if arguments = arguments[:1]; !hasAlias {
			inCall = int(call.Location)
		}
	case r.takesRelations(name) && isPublic(at(words(call.GetFuncname()), len(call.GetFuncname())-2)):
		r.add(reference{name: name, location: int(call.Location), isCall: true}, bound)
	default:
		return
	}
	for _, argument := range arguments {
		if named := argument.GetNamedArgExpr(); named != nil {
			argument = named.Arg
		}
		if ref := argument.GetColumnRef(); ref != nil {
			path := words(ref.Fields)
			r.add(reference{name: last(path), location: int(ref.Location), qualified: len(path) > 1, inCall: inCall, isArgument: true}, bound)
		} else if inner := argument.GetFuncCall(); inner != nil {
			r.call(inner, true, bound)
		}
	}
}

func isSuperbox(relation *catalog.Relation) bool {
	return relation != nil && relation.Kind == catalog.Superbox
}
