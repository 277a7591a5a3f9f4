package pgcatalog

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// The input of regclass and its like: from a name to an OID.

var errNameSyntax = sqlerr.New(sqlerr.InvalidName, "invalid name syntax")

// Find implements builtin.Catalog.
func (c *Catalog) Find(sort types.Kind, text string) (uint32, error) {
	switch sort {
	case types.RegType:
		return c.findType(text)
	case types.RegProcedure:
		return c.findOverload(text)
	case types.RegOperator:
		return 0, sqlerr.Unsupported("finding an operator by name")
	}
	words, ok := sqlfront.SplitNames(text, ".")
	switch {
	case !ok || len(words) == 0:
		return 0, errNameSyntax
	case sort == types.RegClass:
		return c.findClass(words)
	case sort == types.RegProc:
		return c.findFunction(words, text)
	case len(words) > 1:
		return 0, errNameSyntax
	case sort == types.RegNamespace:
		return c.findNamespace(words[0])
	}
	return c.findRole(words[0])
}

func (c *Catalog) findRole(name string) (uint32, error) {
	role, err := c.policy.Lookup(name)
	if err != nil {
		return 0, err
	}
	return uint32(role.ID), nil
}

// splitSchema takes the database and the schema, if they are given, off a name.
func (c *Catalog) splitSchema(words []string) (schema, name string, err error) {
	switch written := strings.Join(words, "."); {
	case len(words) > 3:
		err = sqlerr.New(sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", written)
	case len(words) == 3 && words[0] != access.Database.Name:
		err = sqlerr.New(sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", written)
	case len(words) > 1:
		schema, err = c.Path.Actual(words[len(words)-2]), c.checkSchema(words[len(words)-2])
	}
	return schema, words[len(words)-1], err
}

func (c *Catalog) findClass(words []string) (uint32, error) {
	schema, name, err := c.splitSchema(words)
	if err != nil {
		return 0, err
	}
	if r := choose(schema == "", c.visibleClass(name), c.classNamed(schema, name)); r != nil {
		return r.oid, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, strings.Join(words, "."))
}

func errNoFunction(text string) error {
	return sqlerr.New(sqlerr.UndefinedFunction, `function "%s" does not exist`, text)
}

func (c *Catalog) findFunction(words []string, text string) (uint32, error) {
	switch overloads, err := c.functionsNamed(words); {
	case err != nil:
		return 0, err
	case len(overloads) == 0:
		return 0, errNoFunction(text)
	case len(overloads) > 1:
		return 0, sqlerr.New(sqlerr.AmbiguousFunction, `more than one function named "%s"`, text)
	default:
		return overloads[0].oid, nil
	}
}

// parseOne parses a name by making a DROP statement of it, since the parser has no entry point for names.
func parseOne(statement string) (*pg.Node, error) {
	statements, err := sqlfront.Parse(statement + "\nRESTRICT")
	if err != nil {
		return nil, sqlerr.From(err).WithoutPosition()
	}
	if plain, ok := statements[0].(*sqlfront.Plain); ok && len(statements) == 1 {
		if objects := plain.Node.GetDropStmt().GetObjects(); len(objects) == 1 {
			return objects[0], nil
		}
	}
	return nil, sqlerr.New(sqlerr.SyntaxError, "invalid name syntax")
}

func wordsOf(nodes []*pg.Node) []string {
	return lists.Map(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}

func (c *Catalog) findType(text string) (uint32, error) {
	node, err := parseOne("DROP DOMAIN " + text)
	if err != nil {
		return 0, err
	}
	return c.typeWritten(node.GetTypeName())
}

func (c *Catalog) typeWritten(written *pg.TypeName) (uint32, error) {
	words := wordsOf(written.Names)
	schema, name, err := c.splitSchema(words)
	if err != nil {
		return 0, err
	}
	isArray := len(written.ArrayBounds) > 0
	if t := typeNamed(choose(isArray, "_", "") + name); t != nil && (schema == "" || schema == catalog.SystemSchema) {
		return t.oid, nil
	}
	if oid := c.findUserType(schema, name, isArray); oid != 0 {
		return oid, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, strings.Join(words, "."))
}

func (c *Catalog) findOverload(text string) (uint32, error) {
	node, err := parseOne("DROP ROUTINE " + text)
	if err != nil || node.GetObjectWithArgs().ArgsUnspecified {
		return 0, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a name and a list of types in parentheses")
	}
	var args []uint32
	for _, arg := range node.GetObjectWithArgs().Objargs {
		oid, err := c.typeWritten(arg.GetTypeName())
		if err != nil {
			return 0, err
		}
		args = append(args, oid)
	}
	overloads, err := c.functionsNamed(wordsOf(node.GetObjectWithArgs().Objname))
	for _, f := range overloads {
		if slices.EqualFunc(f.args, args, func(t *pgType, oid uint32) bool { return t.oid == oid }) {
			return f.oid, err
		}
	}
	return 0, errNoFunction(text)
}
