package decorrelate_test

import (
	"fmt"
	"slices"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
)

func TestACorrelatedSubqueryIsJoinedToItsDomainAndBack(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	s := f.Scan("s")
	f.Subqueries.Expose(s)
	e := f.Expr("EXISTS (SELECT FROM t WHERE t.k = s.v)")
	if sub := f.Columns.At(e.Index).Subquery; !slices.Equal(sub.Rows.Outer, []int{f.Expr("v").Index}) || f.Build.ReadsStream(sub.Rows) {
		t.Errorf("the subquery has the outer columns %v", sub.Rows.Outer)
	}
	out := f.Subqueries.Supply(s, e)
	if join := fixture.Find[*graph.Join](t, out); !out.Has(e.Index) || len(out.Outer) > 0 || join.Type != graph.LeftJoin || !join.Keys[0].NullsMatch {
		t.Errorf("got %+v", join)
	}
}

func TestAStreamLooksASubqueryUpATrainAtATime(t *testing.T) {
	f := fixture.New(t, fixture.Continuous)
	out := f.Select("SELECT (SELECT name FROM t WHERE t.k = s.k) FROM s")
	if fixture.Find[*graph.Transient](t, out); !out.IsAppendOnly() || !fixture.Find[*graph.Join](t, out).Lookup {
		t.Errorf("got %s", fixture.Boxes(out))
	}
}

func TestDriveAcceptsOnlyWhatTreatsEachRowByItself(t *testing.T) {
	for _, c := range []struct {
		subquery       string
		keepsAll, want bool
	}{
		{"SELECT v + 1", true, true},
		{"SELECT 1 WHERE v > 0", false, true},
		{"SELECT 1 WHERE v > 0", true, false},
		{"SELECT DISTINCT generate_series(1, v)", false, false},
	} {
		f := fixture.New(t, fixture.Continuous)
		_, got := f.Subqueries.Drive(f.Scan("s"), c.keepsAll, func() rel.Relation {
			at := fromclause.Context{Text: f.Binder().Text(), Scope: f.Binder().Scope()}
			return f.Build.Materialize(f.Queries.Query(fixture.Query(t, c.subquery).Select, at))
		})
		f.Want(fmt.Sprint(c), fmt.Sprint(got), fmt.Sprint(c.want))
	}
}
