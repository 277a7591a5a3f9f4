package decimal

import (
	"encoding/hex"
	"testing"
)

func TestTheUnscaledForm(t *testing.T) {
	for text, want := range map[string]string{
		"0": "00", "1.27": "7f", "1.28": "0080", "-1.28": "80", "-129": "ff7f", "-9223372036854775808": "8000000000000000",
		"9223372036854775808": "008000000000000000", "-23611832414348226068.48": "800000000000000000", "-18446744073709551617": "feffffffffffffffff",
	} {
		d, _ := Parse([]byte(text))
		if got := hex.EncodeToString(d.AppendUnscaled(nil, 0)); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
		padded := d.AppendUnscaled(nil, 16)
		if back, err := FromUnscaled(padded, d.Scale(), len(want)/2); err != nil || len(padded) != 16 || back.String() != text {
			t.Errorf("%s comes back from %x as %s, %v", text, padded, back, err)
		}
		if _, err := FromUnscaled(padded, d.Scale(), len(want)/2-1); err == nil {
			t.Errorf("%s passes a limit that it exceeds", text)
		}
	}
}
