package json_test

import (
	"bytes"
	standard "encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsontext"
)

var (
	checked = formattest.Columns("s text, i int8, f float8, r float4, n numeric, t timestamptz, b bool, j json, list int2[], " +
		"a_name_too_long_to_be_predicted_by_any_decoder_at_all int4")
	seeds = []string{
		`{"s":"a\u00e4\ud83d\ude00é\n","i":-12,"f":1.25,"r":0.1,"n":10.50,"t":"2026-03-01T10:00:00.5Z","b":true,"j":{"x":[null,false,1e-2]}}`,
		`{"t": "2026-03-01T10:00:00Z", "other": [{"s": "}"}, -0.0], "list": [1, null], "s": "` + strings.Repeat("x", 130) + `", "i": 12345678901}`,
		`{"a_name_too_long_to_be_predicted_by_any_decoder_at_all":1,"b":false,"s":null,"s":"last"}`,
	}
)

// slowly decodes an object with encoding/json, and with one conversion for each field that takes no shortcut.
func slowly(t *testing.T, message []byte) (row string, ok bool) {
	var fields map[string]standard.RawMessage
	if standard.Unmarshal(message, &fields) != nil || codec.CheckEncoding(message) != nil || new(jsontext.Parser).Parse(message, nil) != nil {
		return "", false
	}
	var values []string
	for _, column := range checked {
		value, found := fields[column.Name]
		if !found {
			values = append(values, "absent")
			continue
		}
		// The value of a repeated field always goes to the converter.
		one := []format.Column{{Name: "v", Type: column.Type}}
		rows := format.NewRows(format.Types(one))
		if json.NewDecoder(one, format.Settings{}).DecodeObject(fmt.Appendf(nil, `{"v":null,"v":%s}`, value), rows) != nil {
			return "", false
		}
		var text string
		if column.Name == "s" && value[0] == '"' && (standard.Unmarshal(value, &text) != nil || text != string(rows.Columns[0].Text(0))) {
			t.Fatalf("%s gave %q, want %q", value, rows.Columns[0].Text(0), text)
		}
		values, ok = append(values, formattest.Show(rows, 0)), true
	}
	return strings.Join(values, "|"), ok
}

func compareWithSlowly(t *testing.T, decoder *json.Decoder, message []byte) {
	var err error
	got := formattest.Outcome(t, checked, func(into *format.Rows) error {
		err = decoder.DecodeObject(message, into)
		return err
	})
	if err != nil && sqlerr.From(err).Code == sqlerr.InternalError {
		t.Fatalf("%q: %v", message, err)
	}
	var fields map[string]standard.RawMessage
	message = format.WithoutByteOrderMark(message)
	_ = standard.Unmarshal(message, &fields)
	for name := range fields {
		if name != strings.ToLower(name) { // which slowly does not match
			return
		}
	}
	if want, ok := slowly(t, message); ok != (err == nil) || ok && got != want {
		t.Fatalf("%q gave %q, want %q", message, got, want)
	}
}

func damage(rng *rand.Rand, message []byte) []byte {
	for range rng.IntN(3) {
		at := rng.IntN(len(message) + 1)
		piece := formattest.Pick(rng, "", "", `"`, `\`, ",", ":", "{", "}", "[", "]", " ", "\n", "0", "7", "-", ".", "e", "\x00", "\x80", `\u0000`, `\ud800`)
		message = slices.Concat(message[:at], []byte(piece), message[min(at+formattest.Pick(rng, 0, 0, 1, 1, 5, 999), len(message)):])
	}
	return message
}

func TestDamagedMessagesAgreeWithEncodingJSON(t *testing.T) {
	rng, decoder := rand.New(rand.NewPCG(1, 1)), json.NewDecoder(checked, format.Settings{})
	for range 8000 {
		compareWithSlowly(t, decoder, damage(rng, []byte(formattest.Pick(rng, seeds...))))
	}
}

func TestShortcutsChangeNoValue(t *testing.T) {
	rng, decoder := rand.New(rand.NewPCG(2, 2)), json.NewDecoder(checked, format.Settings{})
	for range 6000 {
		compareWithSlowly(t, decoder, fmt.Appendf(nil, `{"%s":%s}`, formattest.Pick(rng, "i", "f", "r", "n", "b", "s"), formattest.Number(rng)))
		compareWithSlowly(t, decoder, fmt.Appendf(nil, `{"t":"%s%s"}`, formattest.Timestamp(rng), formattest.Pick(rng, "", "", "", "", "\x00")))
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seeds[0]), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, earlier, message []byte) {
		decoder := json.NewDecoder(checked, format.Settings{})
		compareWithSlowly(t, decoder, earlier)
		compareWithSlowly(t, decoder, message)
		stream := json.NewReader(bytes.NewReader(slices.Concat(earlier, message)), 1<<20, checked, format.Settings{})
		if got := formattest.ReadAll(t, stream, checked); strings.HasSuffix(got, "stop XX000") {
			t.Fatal(got)
		}
	})
}

func TestEveryTypeComesBackAsItWas(t *testing.T) {
	zone, err := datetime.OffsetOrZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	columns := formattest.EveryType()
	rows, back := formattest.RandomRows(rand.New(rand.NewPCG(3, 3)), columns, 300), format.NewRows(format.Types(columns))
	encoder, decoder := json.NewEncoder(columns, zone), json.NewDecoder(columns, format.Settings{})
	for row := range rows.Len {
		message := encoder.AppendObject(nil, rows, row)
		if err := decoder.DecodeObject(message, back); err != nil || !standard.Valid(message) {
			t.Fatalf("%s: %v", message, err)
		}
	}
	got := strings.Split(formattest.Exactly(back), ", ")
	for i, want := range strings.Split(formattest.Exactly(rows), ", ") {
		if got[i] != want {
			t.Fatalf("%s came back as %s", want, got[i])
		}
	}
}
