package rowstore

import (
	"bytes"
	"errors"
	"testing"

	"aurora-sql/internal/storage/state"
)

func TestChainsAreStoredAsAnIndexOfOneTime(t *testing.T) {
	const keys, refs = 3, 20
	var chains, restored Chains
	var index Index
	for ref := range Ref(refs) {
		chains.Add(ref*ref%keys, ref)
		index.Add(ref*ref%keys, 0, ref)
	}
	whole := func(archive func(*state.Archive, *state.IDs, *state.IDs)) func(*state.Archive) {
		return func(a *state.Archive) { archive(a, a.IDs(keys, nil), a.IDs(refs, nil)) }
	}
	var got, want bytes.Buffer
	if err := errors.Join(state.Save(&got, whole(chains.Archive)), state.Save(&want, whole(index.Archive))); err != nil {
		t.Fatal(err)
	}
	if got.Len() != want.Len() {
		t.Errorf("the chains take %d bytes, and the index %d", got.Len(), want.Len())
	}
	if err := state.Load(&want, int64(want.Len()), "index", whole(restored.Archive)); err != nil {
		t.Fatal(err)
	}
	restored.Add(1, refs)
	index.Add(1, 0, refs)
	for key := range int32(keys) {
		got, want := restored.First(key), index.First(key)
		for got == want && got != None {
			got, want = restored.Next(got), index.Next(want)
		}
		if got != want {
			t.Errorf("key %d has reference %d in place of %d", key, got, want)
		}
	}
}
