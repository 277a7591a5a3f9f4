package jsonb_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
)

// drawText has repeated keys, equal numbers, and strings that need offsets of each width.
func drawText(t *rapid.T, depth int) string {
	shape := rapid.IntRange(0, min(depth, 2)).Draw(t, "shape")
	if shape == 0 {
		return rapid.SampledFrom([]string{
			"null", "true", "false", "0", "-0.0", "1", "1.0", "10", "1e1", "-2.50", `""`, `"\u00e4\n\"]"`,
			`"` + strings.Repeat("x", 250) + `"`, `"` + strings.Repeat("y", 65530) + `"`,
		}).Draw(t, "scalar")
	}
	members := make([]string, rapid.IntRange(0, 3).Draw(t, "length"))
	for i := range members {
		if shape == 2 {
			members[i] = rapid.SampledFrom([]string{`"":`, `"b" : `, `"aa":`, `"\u0062":`}).Draw(t, "key")
		}
		members[i] += drawText(t, depth-1)
	}
	return " [{"[shape:shape+1] + strings.Join(members, " ,") + " ]}"[shape:shape+1]
}

func pack(t rapid.TB, text string) jsonb.Value {
	packed, err := new(jsonb.Builder).Parse([]byte("before"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return packed[len("before"):]
}

func decode(t rapid.TB, text []byte) (value any) {
	if text == nil {
		return "absent"
	}
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestPackingKeepsTheMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t, 3)
		v := pack(t, text)
		shown := v.AppendJSON(nil)
		if !reflect.DeepEqual(decode(t, shown), decode(t, []byte(text))) || !bytes.Equal(pack(t, string(shown)), v) {
			t.Fatalf("came out as %.200s", shown)
		}
		var field []byte
		if found := v.Field([]byte("b")); found != nil {
			field = found.AppendJSON(nil)
		}
		if want := jsontext.Value(text).Field([]byte("b")); !reflect.DeepEqual(decode(t, field), decode(t, want)) {
			t.Fatalf("the field is %.200s, want %.200s", field, want)
		}
	})
}

func TestEqualValuesAreOneKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawText(t, 2)
		y := rapid.SampledFrom([]string{strings.ReplaceAll(x, "1.0", "1.000"), drawText(t, 1)}).Draw(t, "other")
		a, b, want := pack(t, x), pack(t, y), reflect.DeepEqual(decode(t, []byte(x)), decode(t, []byte(y)))
		got := [...]bool{jsonb.Compare(a, b) == 0, a.Hash() == b.Hash(), bytes.Equal(a.AppendIdentity(nil), b.AppendIdentity(nil))}
		if got != [...]bool{want, want, want} || jsonb.Compare(a, b) != -jsonb.Compare(b, a) {
			t.Fatalf("order, hash and identity say %v, want %v", got, want)
		}
	})
}

func TestCheckAgreesWithTheLibrary(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Fields(`[ ] { } , : " "a" \ \u00e4 0 1 - . e + true nul`))
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), ""))
		if err := new(jsontext.Parser).Check(text); (err == nil) != json.Valid(text) {
			t.Fatalf("%s gives %v", text, err)
		}
	})
}
