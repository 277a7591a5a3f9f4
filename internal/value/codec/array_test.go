package codec

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var textArray = types.Text.Array().Type()

func TestArraysRoundTrip(t *testing.T) {
	awkward := rapid.StringMatching(`NULL|[{}," \\\ta]{0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		elements := train.NewVector(types.Text.Type())
		for _, text := range rapid.SliceOf(rapid.Ptr(awkward, true)).Draw(t, "elements") {
			if text == nil {
				elements.AppendNull()
			} else {
				elements.AppendText([]byte(*text))
			}
		}
		column := train.NewVector(textArray)
		column.AppendText(array.Pack(nil, elements))
		want := column.Value(0)
		if got, err := Parse(textArray, Format(want, nil), nil); err != nil || !got.Identical(want) {
			t.Fatalf("the text %s came back as %q, %v", Format(want, nil), got.Text, err)
		}
		wire := BinaryFormatter(textArray)(nil, column, 0)
		if got, err := ParseBinary(textArray, wire); err != nil || !got.Identical(want) {
			t.Fatalf("the bytes %x came back as %q, %v", wire, got.Text, err)
		}
		for size := range wire {
			if _, err := ParseBinary(textArray, wire[:size]); err == nil {
				t.Fatalf("the first %d bytes of %x were accepted", size, wire)
			}
		}
	})
}

func TestPackedArraysKeepTheirStoredForm(t *testing.T) {
	for _, test := range []struct {
		kind         types.Kind
		text, packed string
	}{
		{types.Int8, "{-1,NULL,64}", "\x02\x01\x00\x03\x80\x01"},
		{types.Float8, "{2}", "\x09\x00\x00\x00\x00\x00\x00\x00\x40"},
		{types.Numeric, "{1.5}", "\x03\x04\x1e"},
		{types.Interval, "{1 mon 2 days 3 us}", "\x11\x03\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00"},
		{types.Text, `{"",ab}`, "\x01\x03ab"},
	} {
		if got, err := Parse(test.kind.Array().Type(), test.text, nil); err != nil || got.Text != test.packed {
			t.Errorf("%s is packed as %q, %v; want %q", test.text, got.Text, err, test.packed)
		}
	}
}
