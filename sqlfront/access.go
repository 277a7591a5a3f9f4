package sqlfront

import (
	"regexp"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// grant reads a GRANT or a REVOKE, in which STREAM or SUPERBOX may stand for TABLE.
func (p *parser) grant(s span) (Statement, error) {
	kind := p.find(s, "on") + 1
	if next := p.key(kind + 1); kind >= s.to || p.key(kind) != "stream" && p.key(kind) != "superbox" || next == "to" || next == "from" || next == "," || next == "." {
		return p.general(s)
	}
	d := p.newDraft(s.to)
	d.keep(span{s.from, kind})
	d.write("TABLE", kind)
	d.keep(span{kind + 1, s.to})
	node, err := d.parse()
	return &GrantOnStreams{Source: p.source(s), Kind: ObjectKind(strings.ToUpper(p.key(kind))), Stmt: node.GetGrantStmt()}, err
}

var passwordSigns = regexp.MustCompile(`(?i)\b(create|alter)\s+(role|user|group)\b|\bpassword\s*(e|u&)?['$]`)

// MayHoldPassword reports whether a text may hold a password, and so must be kept out of logs and system views. It need
// not be valid SQL.
func MayHoldPassword(text string) bool { return passwordSigns.MatchString(text) }

// redactPassword keeps a syntax error from quoting a password. After a stray quote, any token may be part of one.
func redactPassword(err error, text string) error {
	fault := *sqlerr.From(err)
	message, _, quotes := strings.Cut(fault.Message, " at or near ")
	if !quotes || !MayHoldPassword(text) {
		return err
	}
	fault.Message = message
	return &fault
}
