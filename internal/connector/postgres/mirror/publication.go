package mirror

import (
	"context"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/postgres/connect"
)

// PostgreSQL refuses an UPDATE or a DELETE of a published table that has no replica identity. The source's own publication
// must therefore never have such a table, even for a moment, or while the source is down.

// briefly begins statements that lock a table. While they wait, the application's may have to wait behind them.
const briefly = "SET LOCAL lock_timeout = '3s'; "

// entries lists what the publication is to name for a table. That is the table itself if it has a primary key, which any new
// partition will have too. Otherwise it is the present partitions, and a new one is added when an audit has found it.
func (u *upstream) entries(mirror *catalog.Relation) []member {
	if len(mirror.Key) > 0 && lists.IsSubset(keyOf(mirror), u.Members[0].PrimaryKey) {
		return u.Members[:1]
	}
	return u.leaves()
}

func (u *upstream) unpublished(mirror *catalog.Relation) []member {
	return lists.Filter(u.entries(mirror), func(m member) bool { return m.Published == "" })
}

// toAlter lists the members that publish has yet to do something to.
func (u *upstream) toAlter(mirror *catalog.Relation) []member {
	return append(u.unpublished(mirror), u.lackingIdentity(mirror)...)
}

// publish adds pending tables to the source's own publication, which it creates if need be.
func (s *session) publish(ctx context.Context, pending []*table) error {
	exists, err := queryOne[bool](ctx, s, "SELECT to_json(count(*) > 0) FROM pg_publication WHERE pubname = "+connect.Literal(s.publication))
	if err != nil {
		return err
	}
	var statements []string
	if !exists {
		statements = append(statements, "CREATE PUBLICATION "+connect.Identifier(s.publication))
	}
	for _, t := range pending {
		for _, m := range t.upstream.lackingIdentity(t.Relation) {
			statements = append(statements, "ALTER TABLE ONLY "+m.sql()+" REPLICA IDENTITY FULL")
		}
		for _, m := range t.upstream.unpublished(t.Relation) {
			statements = append(statements, "ALTER PUBLICATION "+connect.Identifier(s.publication)+" ADD TABLE ONLY "+m.sql())
		}
	}
	if len(statements) == 0 {
		return nil
	}
	return s.exec(ctx, briefly+strings.Join(statements, "; "))
}

// unpublishOthers takes out of the source's own publication all but some tables. One that is locked is left for another time.
func (s *session) unpublishOthers(ctx context.Context, kept []*table) error {
	entries, err := query[name](ctx, s, `SELECT json_build_object('schema', nspname, 'table', relname)
		FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
		WHERE pubname = `+connect.Literal(s.publication))
	if err != nil {
		return err
	}
	wanted := map[name]bool{}
	for _, t := range kept {
		members := t.upstream.Members
		if !t.follows() { // it is about to be copied, so its entries may change
			members = t.upstream.entries(t.Relation)
		}
		for _, m := range members {
			wanted[m.name] = true
		}
	}
	for _, entry := range lists.Filter(entries, func(n name) bool { return !wanted[n] }) {
		err := s.exec(ctx, briefly+"ALTER PUBLICATION "+connect.Identifier(s.publication)+" DROP TABLE ONLY "+entry.sql())
		if err != nil && !sqlerr.Is(err, sqlerr.LockNotAvailable) {
			return err
		}
	}
	return nil
}
