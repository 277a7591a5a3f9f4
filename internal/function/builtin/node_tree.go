package builtin

import (
	"bytes"
	"fmt"
	"strconv"
)

// PostgreSQL's pg_node_tree is an opaque text, which pg_get_expr turns into SQL. Ours holds the two forms that it can give.

const nodeTreeStart = "{EXPR "

// NodeTree makes a value of type pg_node_tree.
func NodeTree(plain, pretty string) string {
	return fmt.Sprintf("%s%d %s %s}", nodeTreeStart, len(plain), plain, pretty)
}

// expressionOfTree is pg_get_expr.
func expressionOfTree(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		tree := c.args[0].TextAt(row)
		digits, rest, _ := bytes.Cut(bytes.TrimPrefix(tree, []byte(nodeTreeStart)), []byte(" "))
		length, err := strconv.Atoi(string(digits))
		switch {
		case err != nil || length < 0 || length > len(rest)-2:
			return append(dst, tree...), nil //nolint:nilerr // it is the tree of a rule, which is SQL already
		case len(c.args) > 2 && c.args[2].IntAt(row) != 0:
			return append(dst, rest[length+1:len(rest)-1]...), nil
		}
		return append(dst, rest[:length]...), nil
	})
}
