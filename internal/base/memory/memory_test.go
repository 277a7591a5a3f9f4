package memory

import (
	"testing"
	"testing/fstest"
)

const megabyte = 1 << 20

func TestTheLargestAccountPays(t *testing.T) {
	b := NewBudget(200 * megabyte)
	evictions := 0
	hog, modest := b.Open(Nobody, func() { evictions++ }), b.Open(Nobody, func() { t.Error("the smaller account was evicted") })
	if !modest.Hold(10*megabyte) || !hog.Hold(80*megabyte) {
		t.Fatal("refused within the budget")
	}
	if hog.Hold(95*megabyte) || evictions != 0 {
		t.Fatal("the largest account must be refused, with nobody evicted")
	}
	if !modest.Hold(30*megabyte) || !modest.Hold(35*megabyte) || evictions != 1 || hog.Hold(megabyte) {
		t.Fatalf("the largest account must be evicted once, not %d times, in favour of a smaller", evictions)
	}
	hog.Release()
	modest.Release()
	if used := b.Status().Used; used != 0 {
		t.Errorf("%d bytes are still counted", used)
	}
}

func TestTheOwnerWhoHoldsTheMostPays(t *testing.T) {
	const hoarder, other Owner = 1, 2
	b, evictions := NewBudget(200*megabyte), 0
	if !b.Open(other, func() { t.Error("the largest account was evicted") }).Hold(10 * megabyte) {
		t.Fatal("refused within the budget")
	}
	for b.Open(hoarder, func() { evictions++ }).Hold(megabyte) {
		if evictions > 0 {
			t.Fatal("an account gave way to one of the same owner and size")
		}
	}
	if !b.Open(other, nil).Hold(5*megabyte) || evictions < 4 || evictions > 6 {
		t.Errorf("%d of the hoarder's accounts were evicted, want enough for 5 MB", evictions)
	}
	if b.Open(hoarder, nil).Hold(5 * megabyte) {
		t.Error("the hoarder was given more")
	}
}

func TestOnlySmallAccountsOverdraw(t *testing.T) {
	b := NewBudget(200 * megabyte)
	b.Pin(100 * megabyte)
	if b.MayPin(1) || b.Open(Nobody, nil).Hold(megabyte) {
		t.Fatal("a spent budget gave more")
	}
	granted := 0
	for b.Open(Nobody, nil).Hold(100 << 10) {
		granted++
	}
	if used := b.Status().Used; granted == 0 || used > 125*megabyte {
		t.Errorf("%d small accounts took it to %d", granted, used)
	}
}

func TestAvailable(t *testing.T) {
	const machine = 8 << 30
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no group": {nil, machine},
		"v2, limited above": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "1000\n",
		}, 1000},
		"v1 in a container": {map[string]string{
			"proc/self/cgroup": "3:cpu:/x\n2:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "2000\n",
		}, 2000},
		"v1, unlimited": {map[string]string{
			"proc/self/cgroup": "2:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, machine},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  8388608 kB\nMemFree: 1 kB\n")}}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got, known := Available(root); got != c.want || !known {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	if _, known := Available(fstest.MapFS{}); known {
		t.Error("found an amount where there are no files")
	}
}

func TestAdHocWorkPaysFirst(t *testing.T) {
	b := NewBudget(200 * megabyte)
	view := b.OpenPersistent(func() { t.Error("the view was evicted") })
	cursor, transaction := b.Open(Nobody, func() {}), b.Open(Nobody, nil)
	if !view.Hold(60*megabyte) || !cursor.Hold(5*megabyte) || !transaction.Hold(30*megabyte) {
		t.Fatal("refused within the budget")
	}
	if b.Open(Nobody, func() {}).Hold(20*megabyte) || b.MayPin(50*megabyte) {
		t.Error("a query or a table was given the view's memory")
	}
	if !view.Hold(97*megabyte) || !cursor.Evicted() {
		t.Error("the view must grow to the whole budget, and the smaller cursor go")
	}
	if transaction.Hold(32*megabyte) || !b.Open(Nobody, nil).Hold(10<<10) {
		t.Error("the transaction must grow no more, and a small statement still run")
	}
	if view.Hold(110 * megabyte) {
		t.Error("the view outgrew the budget")
	}
}
