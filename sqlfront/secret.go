package sqlfront

import pg "github.com/pganalyze/pg_query_go/v5"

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
func (c *cursor) setSecret(st *SetSecret) (_ Statement, err error) {
	const hint = "Write AS and the secret's value as a string constant."
	if !c.accept("as") {
		return nil, c.unexpected(c.from).WithHint(hint)
	}
	st.ValueLocation = c.location(c.from)
	st.Value, err = c.finalString(hint)
	return st, err
}

// finalString reads a string constant that ends the statement.
func (c *cursor) finalString(hint string) (string, error) {
	at := c.from
	if !c.acceptKind(plainString, otherString) {
		return "", c.unexpected(at).WithHint("%s", hint)
	}
	node, err := c.parseAs("COMMENT ON SCHEMA stream IS", span{at, c.to}, "")
	return node.GetCommentStmt().GetComment(), err
}
