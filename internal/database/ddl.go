package database

import (
	"context"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/access"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/eval"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/sqlfront"
)

// Define carries out a statement of DDL, and counts the changes that it has made.
type Define func(ctx context.Context, caller Caller) (changes int, err error)

// Caller is the session for which DDL runs.
type Caller struct {
	access.Identity
	Path        catalog.Path
	Zone        *datetime.Zone
	LockTimeout time.Duration       // 0 for none
	Notify      func(*sqlerr.Error) // takes notices and warnings
	// Setting checks the SET or RESET of an ALTER ROLE, and gives what to store, if anything.
	Setting func(*pg.VariableSetStmt) (*access.Setting, error)
}

// change is one statement of DDL under way. It holds the database's lock.
type change struct {
	db       *Database
	ctx      context.Context
	caller   Caller
	draft    *access.Draft // the policy for the next commit, if it is to change
	at       *eval.Env
	notice   func(*sqlerr.Error)
	commits  int
	foreseen bool                // it belongs to a Forecast, whose database has only a catalog
	awaited  []*catalog.Relation // the persistent queries that have to catch up before the statement ends
	created  *catalog.Relation   // is dropped again if they do not
}

// Definition gives the command tag of a statement of DDL and a way to run it, or nil for any other statement.
func (db *Database) Definition(statement sqlfront.Statement) (tag string, define Define) {
	tag, apply := classify(statement)
	if apply == nil {
		return "", nil
	}
	return tag, func(ctx context.Context, caller Caller) (int, error) {
		// Notices wait for the lock to be free, since a client may be slow to take them.
		var notices []*sqlerr.Error
		c := &change{db: db, ctx: ctx, caller: caller, notice: func(n *sqlerr.Error) { notices = append(notices, n) }}
		err := c.locked(apply)
		if err == nil {
			err = c.await()
		}
		if err == nil {
			for _, n := range notices {
				caller.Notify(n)
			}
		}
		return c.commits, err
	}
}

func classify(statement sqlfront.Statement) (tag string, apply func(*change) error) {
	switch st := statement.(type) {
	case *sqlfront.CreateStream:
		return "CREATE STREAM", func(c *change) error { return c.createStream(st) }
	case *sqlfront.CreateView:
		if tag = "CREATE VIEW"; st.Materialized {
			tag = "CREATE MATERIALIZED VIEW"
		}
		return tag, func(c *change) error { return c.createView(st) }
	case *sqlfront.CreateTable:
		return "CREATE TABLE", func(c *change) error { return c.createTable(st) }
	case *sqlfront.CreateBlock:
		return "CREATE " + string(st.Kind), func(c *change) error { return c.createBlock(st) }
	case *sqlfront.Alter:
		return "ALTER " + string(st.Kind), func(c *change) error { return c.alter(st) }
	case *sqlfront.CreateConnector:
		return "CREATE " + string(st.Kind), func(c *change) error { return c.createConnector(st) }
	case *sqlfront.Drop:
		return "DROP " + string(st.Kind), func(c *change) error { return c.drop(st.Kind, st.Names, st.IfExists, st.Cascade) }
	case *sqlfront.Comment:
		return "COMMENT", func(c *change) error { return c.comment(st.Kind, st.Name, st.Comment) }
	case *sqlfront.Plain:
		if drop := st.Node.GetDropStmt(); objectKinds[drop.GetRemoveType()] != "" {
			return "DROP " + string(objectKinds[drop.RemoveType]), func(c *change) error { return c.dropPlain(drop) }
		}
		if comment := st.Node.GetCommentStmt(); objectKinds[comment.GetObjtype()] != "" || comment.GetObjtype() == pg.ObjectType_OBJECT_COLUMN {
			return "COMMENT", func(c *change) error { return c.commentPlain(comment) }
		}
	}
	return classifyAccess(statement)
}

var objectKinds = map[pg.ObjectType]sqlfront.ObjectKind{
	pg.ObjectType_OBJECT_VIEW:      sqlfront.View,
	pg.ObjectType_OBJECT_MATVIEW:   sqlfront.MaterializedView,
	pg.ObjectType_OBJECT_TABLE:     sqlfront.Table,
	pg.ObjectType_OBJECT_TYPE:      sqlfront.RowType,
	pg.ObjectType_OBJECT_FUNCTION:  sqlfront.Function,
	pg.ObjectType_OBJECT_AGGREGATE: sqlfront.Aggregate,
}

func (c *change) locked(apply func(*change) error) error {
	defer c.db.watchers.notify()
	release, err := c.lock()
	if err != nil {
		return err
	}
	defer release()
	if err := c.policy().Vouch(c.caller.Identity); err != nil {
		return err
	}
	c.at = &eval.Env{Zone: c.caller.Zone, Now: datetime.FromTime(c.db.clock.Now())}
	c.db.connectors.Halt()
	defer func() { c.db.connectors.Start(c.db.Catalog()) }()
	return apply(c)
}

var errLockTimeout = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")

func (c *change) lock() (release func(), err error) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	if timeout := c.caller.LockTimeout; timeout > 0 {
		defer c.db.clock.AfterFunc(timeout, func() { cancel(errLockTimeout) })()
	}
	return c.db.Engine.HoldDefinitions(ctx)
}

// await waits for persistent queries to catch up. If a new one cannot, the statement leaves nothing.
func (c *change) await() (err error) {
	for i := 0; i < len(c.awaited) && err == nil; i++ {
		err = c.db.Engine.Await(c.ctx, c.awaited[i])
	}
	if err != nil && c.created != nil {
		release, _ := c.db.Engine.HoldDefinitions(context.Background()) // a cancel may be why it is undone
		defer release()
		c.undo(c.created)
	}
	return err
}

// Find looks up a relation that has to be of some kind.
func (db *Database) Find(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if err := checkSchema(name); err != nil {
		return nil, err
	}
	noun := strings.ToLower(string(kind))
	relation := db.Catalog().Lookup(name.Relname)
	if relation == nil {
		return nil, sqlerr.New(missingCode(kind), `%s "%s" does not exist`, noun, name.Relname).At(name.Location)
	}
	if actual := objectKind(relation); actual != kind {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, name.Relname, noun).At(name.Location).
			WithHint("It is a %s: write %s in place of %s.", relation.Kind, actual, kind)
	}
	return relation, nil
}

func objectKind(relation *catalog.Relation) sqlfront.ObjectKind {
	return sqlfront.ObjectKind(relation.Keyword())
}

// checkSchema makes sure that a name is in public, the only schema that holds users' objects.
func checkSchema(name *pg.RangeVar) error {
	switch {
	case name.Catalogname != "" && name.Catalogname != "aurora":
		return sqlerr.Unsupported("a reference to another database").At(name.Location)
	case name.Relpersistence == "t" || name.Relpersistence == "u":
		return sqlerr.Unsupported("a temporary or unlogged relation").At(name.Location)
	case name.Schemaname == "" || name.Schemaname == "public":
		return nil
	case len(catalog.NewPath([]string{name.Schemaname})) > 0:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", name.Schemaname).At(name.Location).
			WithHint("Users' objects live in schema public.")
	}
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schemaname).At(name.Location)
}
