package mirror

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
)

// probe finds the tables to mirror. Those in spec.Mirrors stay as they are, so that one which has stopped does not keep the
// source from being altered.
func probe(ctx context.Context, spec *driver.Spec) (findings driver.Findings, err error) {
	s, err := open(ctx, spec, ordinary)
	if err != nil {
		return findings, err
	}
	defer s.close()
	if err := s.checkServer(ctx, spec); err != nil {
		return findings, err
	}
	choices, err := s.choose(ctx, spec.Mirrors)
	if err != nil {
		return findings, err
	}
	var names []name
	for _, c := range choices {
		names = append(names, s.meanings(c.name)...)
	}
	found, err := s.describe(ctx, names)
	if err != nil {
		return findings, err
	}
	for _, c := range choices {
		mirror := s.existing(c, spec.Mirrors)
		if mirror == nil {
			i := slices.IndexFunc(s.meanings(c.name), func(n name) bool { return found[n] != nil })
			if i < 0 {
				return findings, sqlerr.New(sqlerr.UndefinedTable, "table %s does not exist in PostgreSQL", c.name)
			}
			u := found[s.meanings(c.name)[i]]
			var notices []*sqlerr.Error
			mirror, notices = s.define(u, c.mirror)
			if err := s.checkCopyable(u, mirror); err != nil {
				return findings, err
			}
			findings.Notices = append(findings.Notices, notices...)
		}
		findings.Tables = append(findings.Tables, mirror)
	}
	if err := checkDistinct(findings.Tables, found); err != nil {
		return findings, err
	}
	return findings, s.checkTextColumns(findings.Tables)
}

// choose lists the tables that the options ask for.
func (s *session) choose(ctx context.Context, mirrors []*catalog.Relation) ([]choice, error) {
	if s.tables != nil {
		return s.tables, nil
	}
	const firstUserOID = "16384"
	sql := `SELECT json_build_object('schema', nspname, 'table', relname) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE c.oid >= ` + firstUserOID + ` AND relkind IN ('r', 'p') AND relpersistence = 'p' AND NOT relispartition
		AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`
	if !s.publishes {
		sql += ` AND c.oid IN (SELECT coalesce(pg_partition_root(relid), relid) FROM pg_get_publication_tables(` + connect.Literal(s.publication) + `))`
	}
	names, err := query[name](ctx, s, sql+" ORDER BY nspname, relname")
	if err != nil {
		return nil, err
	}
	choices := lists.Map(mirrors, func(m *catalog.Relation) choice { return choice{nameOf(m), m.Name} })
	for _, n := range lists.Without(names, lists.Map(mirrors, nameOf)) {
		choices = append(choices, choice{n, n.Table})
	}
	if len(choices) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "PostgreSQL has no tables to mirror").WithHint("Check the dbname in the option dsn.")
	}
	return choices, nil
}

// meanings lists the tables that a name may stand for, in the order of the user's search path.
func (s *session) meanings(n name) []name {
	if n.Schema != "" {
		return []name{n}
	}
	return lists.Map(s.searchPath, func(schema string) name { return name{schema, n.Table} })
}

// existing finds a mirror that is just what has been chosen.
func (s *session) existing(c choice, mirrors []*catalog.Relation) *catalog.Relation {
	for _, m := range mirrors {
		mustChange := func(column catalog.Column) bool { return column.Type != text && s.wantsText(m.Name, column.Name) }
		if m.Name == c.mirror && slices.Contains(s.meanings(c.name), nameOf(m)) && !slices.ContainsFunc(m.Columns, mustChange) {
			return m
		}
	}
	return nil
}

// checkDistinct makes sure that no two mirrors have one name, or rows in common.
func checkDistinct(mirrors []*catalog.Relation, found map[name]*upstream) error {
	byName, byMember := map[string]*catalog.Relation{}, map[name]*catalog.Relation{}
	for _, mirror := range mirrors {
		members := []member{{name: nameOf(mirror)}}
		if u := found[nameOf(mirror)]; u != nil {
			members = u.Members
		}
		for _, m := range members {
			if byMember[m.name] != nil {
				return driver.InvalidOption("tables", "has %s twice", m.name).WithHint("A partitioned table includes its partitions.")
			}
			byMember[m.name] = mirror
		}
		if other := byName[mirror.Name]; other != nil {
			return sqlerr.New(sqlerr.DuplicateTable, `both %s and %s would be mirrored as "%s"`, nameOf(other), nameOf(mirror), mirror.Name).
				WithHint("Give one another name, as in tables = '%s, %s AS other_name'.", nameOf(other), nameOf(mirror))
		}
		byName[mirror.Name] = mirror
	}
	return nil
}

func (o *options) checkTextColumns(mirrors []*catalog.Relation) error {
	for _, c := range o.textColumns {
		if !slices.ContainsFunc(mirrors, func(m *catalog.Relation) bool { return m.Name == c.mirror && m.ColumnIndex(c.column) >= 0 }) {
			return sqlerr.New(sqlerr.UndefinedColumn, "column %s.%s in %w does not exist", quote(c.mirror), quote(c.column), driver.OptionName("text_columns"))
		}
	}
	return nil
}
