package mirror

import (
	"reflect"
	"testing"
)

// update changes the key of a row of table 7 from 1 to 22. Its other values are NULL, unchanged and empty.
const update = "\x00\x00\x00\x07" + "K\x00\x01t\x00\x00\x00\x011" + "N\x00\x04t\x00\x00\x00\x0222nut\x00\x00\x00\x00"

func TestAChangeIsReadWithoutAllocating(t *testing.T) {
	var c change
	message := []byte(update)
	if allocations := testing.AllocsPerRun(10, func() { (&reader{rest: message}).change(&c) }); allocations > 0 {
		t.Errorf("it took %v allocations", allocations)
	}
	want := change{7, []field{{text: []byte("1")}}, []field{{text: []byte("22")}, {}, {unchanged: true}, {text: []byte{}}}}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v", c)
	}
}

func TestLengthsAreNotTakenOnTrust(t *testing.T) {
	for message, read := range map[string]func(*reader){
		update[:len(update)-1]:                       func(r *reader) { r.change(&change{}) },
		"\x00\x00\x00\x07N\xff\xfft\xff\xff\xff\xff": func(r *reader) { r.change(&change{}) },
		"\x00\x00\x00\x07s\x00t\x00d\xff\xff\x01c":   func(r *reader) { r.layout() },
		"\xff\xff\xff\xff\x00\x00\x00\x00\x07":       func(r *reader) { r.truncated() },
	} {
		r := reader{rest: []byte(message)}
		if read(&r); !r.malformed {
			t.Errorf("%q was read", message)
		}
	}
}
