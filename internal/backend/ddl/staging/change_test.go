package staging

import (
	"errors"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
)

var founder = Caller{Identity: access.As(access.BootstrapSuperuser)}

func emptyCatalog(t *testing.T) *catalog.Snapshot {
	empty, err := catalog.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	return empty
}

func createTable(name string) Step {
	return func(c *Change) error {
		relation, err := c.NewRelation(catalog.Table, &pg.RangeVar{Relname: name}, false)
		if err == nil {
			c.Add(relation)
		}
		return err
	}
}

func TestAStatementKeepsItsIDsAndSharesNone(t *testing.T) {
	host, empty := Host{IDs: &IDs{}}, emptyCatalog(t)
	stage := func(statement *Statement) uint64 {
		c := New(t.Context(), host, founder, empty, 0)
		if err := c.Stage(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
		return c.Catalog().Lookup(catalog.PublicSchema, "t").ID
	}
	c := New(t.Context(), host, founder, empty, 0)
	mine, theirs := c.NewStatement(createTable("t"), founder, 0), c.NewStatement(createTable("t"), founder, 0)
	if first, other, again := stage(mine), stage(theirs), stage(mine); first != again || first == other {
		t.Errorf("got %d and then %d, and another transaction %d", first, again, other)
	}
	if empty.Lookup(catalog.PublicSchema, "t") != nil {
		t.Error("staging has changed the catalog that it began with")
	}
}

func TestABatchMustRepairWhatItBreaks(t *testing.T) {
	relation, cause := &catalog.Relation{ID: 1}, errors.New("broken")
	breaks := func(c *Change) error { return c.MarkBroken(relation, nil, cause) }
	repairs := func(c *Change) error {
		c.MarkRepaired(relation)
		return nil
	}
	stage := func(steps ...Step) error {
		return New(t.Context(), Host{}, founder, emptyCatalog(t), 0).StageBatch(steps, &Memo{})
	}
	if err := stage(breaks, repairs); err != nil {
		t.Error(err)
	}
	for culprit, steps := range [][]Step{{breaks, createTable("t")}, {repairs, breaks}} {
		if failure, ok := errors.AsType[*StatementError](stage(steps...)); !ok || failure.Index != culprit || !errors.Is(failure, cause) {
			t.Errorf("statement %d is at fault, but got %#v", culprit, failure)
		}
	}
}
