package stored_test

import (
	"reflect"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/stored"
)

func TestWorkIgnoresNamesButNotConditions(t *testing.T) {
	definitions := sessiontest.New(t, "CREATE STREAM s (n int)",
		"CREATE STREAM a AS SELECT n FROM s WHERE n > 1",
		"CREATE STREAM renamed AS SELECT x.n AS m FROM s AS x WHERE x.n > 1",
		"CREATE STREAM other AS SELECT n FROM s WHERE n > 2",
	).Server.Database.Catalog()
	work := func(name string) *graph.Graph {
		plan, _, err := stored.Plan(definitions.Lookup(catalog.PublicSchema, name), definitions)
		if err != nil {
			t.Fatal(err)
		}
		return stored.Work(plan)
	}
	if !reflect.DeepEqual(work("a"), work("renamed")) || reflect.DeepEqual(work("a"), work("other")) {
		t.Error("the wrong queries do the same work")
	}
}

func TestAQueryKeepsTheTimeZoneItWasWrittenIn(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)", "SET timezone = 'Asia/Tokyo'", "CREATE STREAM d AS SELECT n FROM s", "RESET timezone")
	definitions := s.Server.Database.Catalog()
	if query, err := stored.Query(definitions.Lookup(catalog.PublicSchema, "d"), definitions); err != nil || query.Env.Zone.Name() != "Asia/Tokyo" {
		t.Errorf("got %s, %v", query.Env.Zone.Name(), err)
	}
}
