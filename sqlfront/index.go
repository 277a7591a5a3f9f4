package sqlfront

import pg "github.com/pganalyze/pg_query_go/v5"

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	Source
	*pg.IndexStmt
	KeyTexts  []string // of each key that is an expression, and otherwise empty
	WhereText string
}

// createIndex reads the statement s, which is a CREATE INDEX or a syntax error.
func (p *parser) createIndex(s span) (Statement, error) {
	node, err := p.parseAs("", s, "")
	if err != nil {
		return nil, err
	}
	index := &CreateIndex{Source: p.source(s), IndexStmt: node.GetIndexStmt(), WhereText: p.textAfter(s, "where")}
	keys, _ := p.group(p.find(s, "("))
	for i, key := range p.items(keys) {
		text := ""
		if index.IndexParams[i].GetIndexElem().Expr != nil {
			text = p.keyText(key)
		}
		index.KeyTexts = append(index.KeyTexts, text)
	}
	return index, nil
}

// keyText returns the expression that a key begins with: one in parentheses, a call, or a word such as current_date.
func (p *parser) keyText(key span) string {
	if inside, ok := p.group(key.from); ok {
		return p.source(inside).Text
	}
	if bracket := p.find(key, "("); bracket < key.to {
		return p.source(span{key.from, p.skip(bracket)}).Text
	}
	return p.text(key.from)
}
