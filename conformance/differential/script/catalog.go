package script

import (
	"slices"

	"aurora-sql/internal/base/lists"
)

// CatalogQuery asks PostgreSQL for a Catalog, as JSON. Every name in it is ready to stand in a statement.
const CatalogQuery = `
WITH attribute AS NOT MATERIALIZED (
  SELECT attrelid, attnum, json_build_object(
    'name', quote_ident(attname), 'type', format_type(atttypid, NULL), 'notNull', attnotnull,
    'computed', attgenerated <> '' OR attidentity = 'a', 'identity', attidentity <> '',
    'draws', attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum AND pg_get_expr(adbin, adrelid) LIKE 'nextval%')) AS body
  FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped)
SELECT json_build_object(
  'schemas', (SELECT json_agg(quote_ident(nspname) ORDER BY nspname) FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)'),
  'sequences', (SELECT json_agg(seqrelid::regclass ORDER BY seqrelid) FROM pg_sequence),
  'enums', (SELECT json_agg(e ORDER BY name) FROM (
    SELECT format_type(enumtypid, NULL) AS name, json_agg(enumlabel ORDER BY enumsortorder) AS labels FROM pg_enum GROUP BY enumtypid) e),
  'relations', (SELECT json_agg(json_build_object(
    'name', c.oid::regclass, 'kind', relkind, 'temporary', relpersistence = 't',
    'columns', (SELECT json_agg(body ORDER BY attnum) FROM attribute WHERE attrelid = c.oid),
    'indexes', (SELECT json_agg(json_build_object(
      'name', indexrelid::regclass, 'unique', indisunique, 'deferrable', NOT indimmediate, 'plain', indexprs IS NULL AND indpred IS NULL,
      'predicate', pg_get_expr(indpred, indrelid),
      'keys', (SELECT json_agg(json_build_object('name', pg_get_indexdef(indexrelid, attnum, false), 'type', format_type(atttypid, NULL)) ORDER BY attnum)
               FROM pg_attribute WHERE attrelid = indexrelid AND attnum <= indnkeyatts)) ORDER BY indexrelid) FROM pg_index WHERE indrelid = c.oid),
    'constraints', (SELECT json_agg(json_build_object(
      'name', quote_ident(conname), 'kind', contype, 'notValid', NOT convalidated, 'parent', confrelid::regclass,
      'columns', (SELECT json_agg(quote_ident(attname) ORDER BY array_position(conkey, attnum)) FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)),
      'referenced', (SELECT json_agg(quote_ident(attname) ORDER BY array_position(confkey, attnum)) FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey))
      ) ORDER BY oid) FROM pg_constraint WHERE conrelid = c.oid)) ORDER BY c.oid)
    FROM pg_class c WHERE c.oid >= 16384 AND relkind IN ('r', 'v', 'm') AND EXISTS (SELECT FROM attribute WHERE attrelid = c.oid)))`

// Catalog is what the generator knows of a database. It leaves out relations that have no columns.
type Catalog struct {
	Schemas   []string    `json:"schemas"`
	Sequences []string    `json:"sequences"`
	Enums     []Enum      `json:"enums"`
	Relations []*Relation `json:"relations"`
}

// Enum is an enum type.
type Enum struct {
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
}

// Relation is a table, or a view of either kind.
type Relation struct {
	Name        string       `json:"name"`
	Kind        string       `json:"kind"` // as in pg_class
	Temporary   bool         `json:"temporary"`
	Columns     []Column     `json:"columns"`
	Indexes     []Index      `json:"indexes"`
	Constraints []Constraint `json:"constraints"`
}

// Column is a column, or an expression that stands for one.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	NotNull  bool   `json:"notNull"`
	Identity bool   `json:"identity"`
	Computed bool   `json:"computed"` // a statement cannot give it a value
	Draws    bool   `json:"draws"`    // its default comes from a sequence
}

// Index is an index, which may be that of a constraint.
type Index struct {
	Name       string   `json:"name"`
	Keys       []Column `json:"keys"`
	Predicate  string   `json:"predicate"`
	Unique     bool     `json:"unique"`
	Deferrable bool     `json:"deferrable"`
	Plain      bool     `json:"plain"` // it has no expression and no predicate
}

// Constraint is a constraint of a table. Only a foreign key has a parent.
type Constraint struct {
	Name       string   `json:"name"`
	Kind       string   `json:"kind"` // as in pg_constraint
	Columns    []string `json:"columns"`
	NotValid   bool     `json:"notValid"`
	Parent     string   `json:"parent"`
	Referenced []string `json:"referenced"`
}

// IsMaterialized reports whether a relation is a materialized view.
func (r *Relation) IsMaterialized() bool { return r.Kind == "m" }

// IsTable reports whether a relation is a table.
func (r *Relation) IsTable() bool { return r.Kind == "r" }

func (r *Relation) keyword() string {
	return map[string]string{"r": "TABLE", "v": "VIEW", "m": "MATERIALIZED VIEW"}[r.Kind]
}

func (r *Relation) has(column string) bool {
	return slices.ContainsFunc(r.Columns, func(c Column) bool { return c.Name == column })
}

func (r *Relation) refersBy(c Column) bool {
	return slices.ContainsFunc(r.Constraints, func(k Constraint) bool { return k.Kind == "f" && slices.Contains(k.Columns, c.Name) })
}

func (r *Relation) defersKey() bool {
	return slices.ContainsFunc(r.Indexes, func(i Index) bool { return i.Deferrable })
}

func (c *Catalog) mayHaveOrphans() bool {
	return slices.ContainsFunc(c.Relations, func(r *Relation) bool {
		return slices.ContainsFunc(r.Constraints, func(k Constraint) bool { return k.Kind == "f" && k.NotValid })
	})
}

func (c *Catalog) tables() []*Relation { return lists.Filter(c.Relations, (*Relation).IsTable) }

func (g *Generator) table() *Relation { return pick(g, g.catalog.tables()) }

func (c Column) name() string { return c.Name }

func names(columns []Column) string { return commas(columns, Column.name) }
