package codec_test

import (
	"encoding/hex"
	"testing"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The bytes are what PostgreSQL 15's send functions gave.
func TestBinaryFormatsOfDocumentsBytesAndTimes(t *testing.T) {
	for _, c := range []struct {
		kind       types.Kind
		text, wire string
	}{
		{types.JSON, ` [1,  2]`, "205b312c2020325d"},
		{types.JSONB, `{"a": 1.0}`, "017b2261223a20312e307d"},
		{types.JSONPath, `$."a"`, "01242e226122"},
		{types.UUID, `a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11`, "a0eebc999c0b4ef8bb6d6bb9bd380a11"},
		{types.Bytea, `\x00ff`, "00ff"},
		{types.Time, `10:30:15.25`, "00000008cdf6ec50"},
		{types.Bpchar, `ä `, "c3a420"},
		{types.JSONB.Array(), `{1,NULL}`, "000000010000000100000eda0000000200000001000000020131ffffffff"},
	} {
		data, _ := hex.DecodeString(c.wire)
		v := train.NewVector(c.kind.Type())
		if err := codec.BinaryParser(v.Type)(v, data); err != nil {
			t.Fatalf("%s: %v", c.kind, err)
		}
		text, wire := codec.Format(v.Value(0), nil), hex.EncodeToString(codec.BinaryFormatter(v.Type)(nil, v, 0))
		if text != c.text || wire != c.wire {
			t.Errorf("%s: got %s and %s, want %s and %s", c.kind, text, wire, c.text, c.wire)
		}
	}
}
