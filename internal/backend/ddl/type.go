package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// createType creates an enum or a composite type.
func createType(c *staging.Change, schema string, st *sqlfront.CreateBlock) (err error) {
	if old := c.Catalog().Lookup(schema, st.Name.Relname); old != nil {
		return nameTaken(c, sqlerr.DuplicateObject, old, st.IfNotExists)
	}
	if _, builtIn := types.ByName(st.Name.Relname); builtIn && schema == catalog.PublicSchema { // where it would be written without its schema
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, st.Name.Relname)
	}
	created := &catalog.Relation{ID: c.Catalog().NextID(), Schema: schema, Name: st.Name.Relname, Kind: catalog.RowType, Time: catalog.ByCommitTime}
	if st.IsEnum {
		created.Enum, err = newEnum(st.Labels)
	} else {
		created.Columns, err = translate.RowColumns(st.Columns, c.Environment())
	}
	for _, column := range created.Columns {
		err = cmp.Or(err, translate.CheckColumnType(column))
	}
	if err == nil {
		c.Add(created)
	}
	return err
}

var errManyLabels = sqlerr.New(sqlerr.ProgramLimitExceeded, "an enum can have at most %d labels", catalog.MaxLabels)

func newEnum(texts []string) (*catalog.Enum, error) {
	if len(texts) > catalog.MaxLabels {
		return nil, errManyLabels
	}
	seen := map[string]bool{}
	for _, text := range texts {
		if err := checkLabel(text); err != nil {
			return nil, err
		}
		if seen[text] { // PostgreSQL finds this through an index of pg_enum
			return nil, sqlerr.New(sqlerr.UniqueViolation, `enum label "%s" is given more than once`, text)
		}
		seen[text] = true
	}
	return &catalog.Enum{Labels: types.NewLabels(texts)}, nil
}

func checkLabel(text string) error {
	if limit := len(codec.ClipName([]byte(text))); limit < len(text) {
		return sqlerr.New(sqlerr.InvalidName, `invalid enum label "%s"`, text).WithDetail("Labels must be 63 bytes or less.")
	}
	return nil
}

// alterEnum stages ALTER TYPE … ADD VALUE or RENAME VALUE. What uses the type follows in rebuild.FollowTypes.
func alterEnum(c *staging.Change, st *pg.AlterEnumStmt, form sqlfront.EnumAction) error {
	name, err := sqlfront.QualifiedName(st.TypeName)
	if err != nil {
		return err
	}
	owner, err := c.FindOwned(sqlfront.RowType, name)
	if err != nil {
		return sqlerr.From(err).WithoutPosition()
	}
	if owner.Enum == nil {
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not an enum", owner.Type())
	}
	if err := checkLabel(st.NewVal); err != nil {
		return err
	}
	enum, at := *owner.Enum, len(owner.Enum.Labels)
	find := func(text string) int {
		return slices.IndexFunc(enum.Labels, func(l types.Label) bool { return l.Text == text })
	}
	isTaken := find(st.NewVal) >= 0
	if isTaken && st.SkipIfNewValExists {
		c.Notice(sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists, skipping`, st.NewVal))
		return nil
	}
	named := st.OldVal + st.NewValNeighbor // of which only one is given
	if form != sqlfront.AppendLabel {
		at = find(named)
	}
	switch {
	case at < 0 && (form == sqlfront.RenameLabel || !isTaken):
		return sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not an existing enum label`, named)
	case isTaken:
		return sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists`, st.NewVal)
	case form == sqlfront.RenameLabel:
		enum.Labels, enum.Renames = slices.Clone(enum.Labels), append(slices.Clip(enum.Renames), enum.Labels[at])
		enum.Labels[at].Text = st.NewVal
	case len(enum.Labels) == catalog.MaxLabels:
		return errManyLabels
	case form == sqlfront.InsertLabel && st.NewValIsAfter:
		enum.Labels = types.WithLabel(enum.Labels, at+1, st.NewVal)
	default:
		enum.Labels = types.WithLabel(enum.Labels, at, st.NewVal)
	}
	changed := owner.Copy()
	changed.Enum = &enum
	c.Put(changed)
	return nil
}
