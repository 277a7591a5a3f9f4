package charset

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"aurora-sql/internal/base/sqlerr"
)

func TestEveryCharacterComesBack(t *testing.T) {
	for _, set := range All {
		for b := byte(1); b != 0 && set.Converts(); b++ {
			decoded, err := set.AppendDecoded(nil, []byte{b})
			if err != nil {
				continue
			}
			if encoded, err := set.AppendEncoded(nil, decoded); err != nil || len(encoded) != 1 || encoded[0] != b || b < 0x80 && decoded[0] != b {
				t.Errorf("%s: %#x is %q, and comes back as %#x (%v)", set.Name, b, decoded, encoded, err)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{"utf-8": "UTF8", "Windows-1252": "WIN1252", "iso_8859_1": "LATIN1", "sql_ascii": "SQL_ASCII"} {
		if set, err := Lookup(name); err != nil || set.Name != want {
			t.Errorf("%s: got %v, %v", name, set, err)
		}
	}
	for _, name := range []string{"", "-", "SJIS"} {
		if _, err := Lookup(name); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestReader(t *testing.T) {
	set, _ := Lookup("WIN1252")
	if err := iotest.TestReader(set.NewReader(strings.NewReader("caf\xe9 \x80\x80")), []byte("café €€")); err != nil {
		t.Error(err)
	}
	got, err := io.ReadAll(set.NewReader(strings.NewReader("\xe9\n\x81\nlast")))
	lines := bytes.Split(got, []byte("\n"))
	if err != nil || len(lines) != 3 || set.Check(lines[0]) != nil || !sqlerr.Is(set.Check(lines[1]), sqlerr.UntranslatableCharacter) {
		t.Errorf("around a byte with no character, got %q and %v", got, err)
	}
}
