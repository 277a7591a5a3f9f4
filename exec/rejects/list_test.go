package rejects

import (
	"log/slog"
	"testing"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/state"
)

func load(disk *vfs.Memory, clk clock.Clock) *List {
	return Load(state.Store{FS: disk, Dir: "data"}, clk, slog.New(slog.DiscardHandler), func(uint64) bool { return true })
}

func TestAReplayFindsItsRejectsListed(t *testing.T) {
	disk, clk := &vfs.Memory{}, clock.NewManual(time.Unix(1e9, 0))
	if err := disk.MkdirAll("data"); err != nil {
		t.Fatal(err)
	}
	l := load(disk, clk)
	l.Add(Reject{Reason: Late, Data: "1,2"}, Serial{Relation: 7, Generation: 1, Number: 2})
	l.Close()

	l = load(disk, clk)
	if all := l.All(); len(all) != 1 || all[0].Data != "1,2" {
		t.Fatalf("the saved rejects are %v", all)
	}
	for serial, want := range map[Serial]bool{{7, 1, 1}: true, {7, 1, 2}: true, {7, 1, 3}: false, {7, 2, 1}: false, {}: false} {
		if l.Has(serial) != want {
			t.Errorf("Has(%v) is not %v", serial, want)
		}
	}
}

func TestOnlyTheNewestRejectsAreKept(t *testing.T) {
	l := load(&vfs.Memory{}, clock.NewManual(time.Unix(1e9, 0)))
	defer l.Close()
	for i := range int64(MaxCount + 5) {
		l.Add(Reject{Time: i}, Serial{})
	}
	if all := l.All(); len(all) != MaxCount || all[0].Time != 5 {
		t.Errorf("%d rejects are kept, from number %d", len(all), all[0].Time)
	}
}

func TestAnExcerptIsValidText(t *testing.T) {
	if got, want := Excerpt("a\x00é!", 3), "a\uFFFD\uFFFD…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
