package bytesize

import "testing"

func TestParseAndFormat(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0 bytes", "1025": "1025 bytes", "64kB": "64 kB", " 1.5 GiB ": "1536 MB", "2G": "2 GB", "2048 tb": "2048 TB",
		"": "", "-1": "", "1 PB": "", "MB": "", "99999999999 TB": "",
	} {
		size, err := Parse(text)
		if (err != nil) != (want == "") || err == nil && Format(size) != want {
			t.Errorf("%q gives %q and error %v, want %q", text, Format(size), err, want)
		}
	}
}
