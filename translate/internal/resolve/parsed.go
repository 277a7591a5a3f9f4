package resolve

import (
	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
)

// Parsed has the syntax trees of the definitions that a statement names, so that each is parsed once.
type Parsed map[*catalog.Query]sqlfront.Statement

// Query parses the definition of a view, a persistent query or a generator.
func (p Parsed) Query(definition *catalog.Query) (*sqlfront.Query, error) {
	if p[definition] == nil {
		query, err := sqlfront.ParseQuery(definition.SQL)
		if err != nil {
			return &sqlfront.Query{}, err
		}
		p[definition] = query
	}
	return p[definition].(*sqlfront.Query), nil
}

// Block parses the definition of a function, an aggregate or a superbox.
func (p Parsed) Block(definition *catalog.Query) (*sqlfront.CreateBlock, error) {
	if p[definition] == nil {
		statements, err := sqlfront.Parse(definition.SQL)
		if err != nil {
			return &sqlfront.CreateBlock{}, err
		}
		p[definition] = statements[0]
	}
	return p[definition].(*sqlfront.CreateBlock), nil
}
