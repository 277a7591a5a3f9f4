package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"
)

// SetSecret is CREATE SECRET name AS value, or ALTER SECRET name AS value.
type SetSecret struct {
	Source
	Name                           *pg.RangeVar
	Create, OrReplace, IfNotExists bool
	IfExists                       bool
	Value                          string
	ValueLocation                  int32
}

// setSecret reads AS and a string. It takes no expression, whose errors could quote the value.
func (c *cursor) setSecret(st *SetSecret) (Statement, error) {
	const hint = "Write AS and the secret's value as a string constant."
	if !c.accept("as") {
		return nil, c.unexpected(c.from).WithHint(hint)
	}
	at := c.from
	if !c.acceptKind(plainString, otherString) {
		return nil, c.unexpected(at).WithHint(hint)
	}
	node, err := c.parseAs("COMMENT ON SCHEMA stream IS", span{at, c.to}, "")
	st.Value, st.ValueLocation = node.GetCommentStmt().GetComment(), c.location(at)
	return st, err
}
