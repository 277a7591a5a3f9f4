package types

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestLabelsSortByTheirBytesWhereverTheyAreAdded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	places := map[string]func(count int) int{
		"first": func(int) int { return 0 }, "second": func(count int) int { return min(1, count) }, "last": func(count int) int { return count },
		"last but one": func(count int) int { return max(count-1, 0) }, "anywhere": func(count int) int { return random.IntN(count + 1) },
	}
	for name, place := range places {
		for _, initial := range []int{0, 2, 93, 94, 300} {
			labels := NewLabels(make([]string, initial))
			for i := range 600 {
				labels = WithLabel(labels, place(len(labels)), strconv.Itoa(i))
			}
			for i, label := range labels[1:] {
				if labels[i].Value >= label.Value || labels[i].Order >= label.Order || len(label.rank()) > 128 {
					t.Fatalf("adding %s to %d: %+v follows %+v", name, initial, label, labels[i])
				}
			}
		}
	}
}

func TestAStoredTypeIsTheSameType(t *testing.T) {
	mood := Enum.Define(Definition{OID: 20000, Name: "mood", Schema: "public", Labels: NewLabels([]string{"sad", "so so"})})
	original := RecordOf([]Field{{"a", NumericOf(5, 2)}, {"b", mood.Array()}, {"c", RecordOf(nil)}}).Array()
	var loaded Type
	stored, err := json.Marshal(original)
	if err == nil {
		err = json.Unmarshal(stored, &loaded)
	}
	if err != nil || loaded != original {
		t.Errorf("%s gave %#v, %v", stored, loaded, err)
	}
}
