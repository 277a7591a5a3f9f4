package dump

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

func (d *dump) roleName(id access.RoleID) string {
	if id == access.Public {
		return "PUBLIC"
	}
	return sqlfront.QuoteIdentifier(d.policy.Name(id))
}

func (d *dump) userRoles() []*access.Role {
	return lists.Filter(d.policy.Roles(), func(r *access.Role) bool { return !r.ID.IsPredefined() })
}

func (d *dump) createRoles() {
	d.section("Roles")
	if !d.showsPasswords() && slices.ContainsFunc(d.userRoles(), func(r *access.Role) bool { return r.Password != nil }) {
		d.warn("the passwords of roles are not dumped, since that takes a superuser")
	}
	for _, role := range d.userRoles() {
		if role.Name != access.BootstrapSuperuserName {
			d.statement("CREATE ROLE %s %s", d.roleName(role.ID), d.attributes(role))
		}
	}
	for _, role := range d.policy.Roles() {
		for _, m := range role.MemberOf {
			d.statement("GRANT %s TO %s%s", d.roleName(m.Group), d.roleName(role.ID), onlyIf(m.Admin, " WITH ADMIN OPTION"))
		}
	}
}

// finishRoles comes last, since it may take from the role that restores the dump its right to do so.
func (d *dump) finishRoles() {
	d.roleSettings("ALL", d.policy.Settings(access.Public))
	for _, role := range d.userRoles() {
		d.roleSettings(d.roleName(role.ID), role.Settings)
	}
	if first, err := d.policy.Lookup(access.BootstrapSuperuserName); err == nil {
		d.statement("ALTER ROLE %s %s", d.roleName(first.ID), d.attributes(first))
	}
}

func (d *dump) roleSettings(role string, settings []access.Setting) {
	for _, setting := range settings {
		values := []string{setting.Value}
		if names, _ := sqlfront.SplitNames(setting.Value, ","); setting.Name == "search_path" {
			if values = names; len(names) == 0 {
				values = []string{""}
			}
		}
		d.statement("ALTER ROLE %s SET %s = %s", role, sqlfront.QuoteWords(strings.Split(setting.Name, ".")),
			strings.Join(lists.Map(values, sqlfront.QuoteLiteral), ", "))
	}
}

func (d *dump) showsPasswords() bool { return d.policy.IsSuperuser(d.Role) }

func (d *dump) attributes(role *access.Role) string {
	sql := fmt.Sprintf("%sSUPERUSER %sCREATEROLE %sINHERIT %sLOGIN CONNECTION LIMIT %d", onlyIf(!role.Superuser, "NO"),
		onlyIf(!role.CreateRole, "NO"), onlyIf(!role.Inherit, "NO"), onlyIf(!role.Login, "NO"), role.ConnectionLimit)
	if role.ValidUntil != nil {
		sql += " VALID UNTIL " + literal(types.Timestamptz.Type(), *role.ValidUntil)
	}
	if role.Password != nil && d.showsPasswords() {
		sql += " PASSWORD " + sqlfront.QuoteLiteral(verifierText(role.Password))
	}
	return sql
}

// literal writes a timestamp or an integer, so that it means the same in any time zone.
func literal(t types.Type, value int64) string {
	return sqlfront.QuoteLiteral(codec.Format(train.Value{Type: t, Int: value}, nil))
}

func onlyIf(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}

// verifierText writes a verifier in PostgreSQL's form, which PASSWORD takes in place of the password.
func verifierText(v *access.Verifier) string {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", v.Iterations, encode(v.Salt), encode(v.StoredKey), encode(v.ServerKey))
}
