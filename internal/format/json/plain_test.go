package json

import (
	"bytes"
	"testing"
)

func TestEveryByteInEveryPlaceOfABlock(t *testing.T) {
	for c := range 256 {
		for at := range blockSize {
			from := block(bytes.Repeat([]byte("#]"), blockSize))
			want := blockSize
			if from[at] = byte(c); c < ' ' || c == '"' || c == '\\' || c >= 0x80 {
				want = at
			}
			var to, portable block
			got := [...]int{plainLength(&from), plainLengthPortable(&from), copyPlain(&to, &from), copyPlainPortable(&portable, &from)}
			if got != [...]int{want, want, want, want} || !bytes.Equal(to[:want], from[:want]) || !bytes.Equal(portable[:want], from[:want]) {
				t.Fatalf("%#x at %d gave %v, want %d", c, at, got, want)
			}
		}
	}
}
