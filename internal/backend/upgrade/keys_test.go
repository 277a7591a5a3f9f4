package upgrade

import (
	"log/slog"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/types"
)

func TestAKeyKeepsItsNameUnlessSomethingElseHasIt(t *testing.T) {
	table := func(id uint64, name string) *catalog.Relation {
		return &catalog.Relation{
			ID: id, Schema: catalog.PublicSchema, Name: name, Kind: catalog.Table, Key: []int{0}, Columns: []catalog.Column{{Name: "k", Type: types.Int4.Type()}},
		}
	}
	before := (&catalog.Snapshot{}).With(table(1, "a"), table(2, "b"), table(3, "c"), table(4, "d"))
	after, err := indexKeys(map[uint64]string{1: "b", 2: "same", 3: "same", 4: "a_pkey"})(before, slog.New(slog.DiscardHandler))
	check(t, err)
	for id, want := range map[uint64]string{1: "a_pkey1", 2: "same", 3: "c_pkey", 4: "a_pkey"} {
		if got := after.PrimaryKey(after.ByID(id)).Name; got != want {
			t.Errorf("the key of table %d is %s, not %s", id, got, want)
		}
	}
}
