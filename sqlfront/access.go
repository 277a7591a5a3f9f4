package sqlfront

import (
	"strings"
)

// grant reads a GRANT or a REVOKE, in which a kind of object that PostgreSQL lacks may stand for TABLE.
func (p *parser) grant(s span) (Statement, error) {
	kind := p.find(s, "on") + 1
	if next := p.key(kind + 1); kind >= s.to || !ownObjects[p.key(kind)] || next == "to" || next == "from" || next == "," || next == "." {
		return p.general(s)
	}
	d := p.newDraft(s.to)
	d.keep(span{s.from, kind})
	d.write("TABLE", kind)
	d.keep(span{kind + 1, s.to})
	node, err := d.parse()
	return &GrantOnStreams{Source: p.source(s), Kind: ObjectKind(strings.ToUpper(p.key(kind))), Stmt: node.GetGrantStmt()}, err
}
