package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// readDamaged reads a file, which must not take much memory, nor fail for an unknown reason.
func readDamaged(t *testing.T, data []byte) error {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := read(data, Options{}, 0)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 32<<20 {
		t.Fatalf("a file of %d bytes took %d, and gave %v", len(data), after.TotalAlloc-before.TotalAlloc, err)
	}
	if err != nil && (sqlerr.From(err).Code == sqlerr.InternalError || format.IsUnavailable(err) || strings.Contains(err.Error(), "runtime error")) {
		t.Fatalf("got %v", err)
	}
	return err
}

func TestRandomDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	damage := func(data []byte, _ []string) {
		for range 60 {
			changed := bytes.Clone(data)
			for range 1 + random.IntN(3) {
				changed[random.IntN(len(changed))] = byte(random.Uint32())
			}
			_ = readDamaged(t, changed) // some changes do no harm
		}
		if readDamaged(t, data[:random.IntN(len(data))]) == nil {
			t.Fatal("a file that was cut short was read")
		}
	}
	encodedFiles(t, damage)
	damage(nestedFile(t), nil)
}

func marshal(t *testing.T, value any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	check(t, err)
	return data
}

func framed(pages, footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(append([]byte(Magic), pages...), footer...), uint32(len(footer))), Magic...)
}

// onePage gives a file of one row of one required column, whose page has no checksum.
func onePage(t *testing.T, physical meta.Type, codec meta.CompressionCodec, encoding meta.Encoding, size, values int32, body []byte) []byte {
	page := append(marshal(t, &meta.PageHeader{UncompressedPageSize: size, CompressedPageSize: int32(len(body)),
		DataPageHeader: thrift.New(meta.DataPageHeader{NumValues: values, Encoding: encoding})}), body...)
	place := meta.ColumnMetaData{Codec: codec, TotalCompressedSize: int64(len(page)), DataPageOffset: int64(len(Magic))}
	return framed(page, marshal(t, &meta.FileMetaData{
		Schema:    []meta.SchemaElement{{NumChildren: thrift.New[int32](1)}, {Name: "v", Type: thrift.New(physical)}},
		RowGroups: []meta.RowGroup{{NumRows: 1, Columns: []meta.ColumnChunk{{MetaData: place}}}},
	}))
}

func TestSmallFilesThatAskForMuch(t *testing.T) {
	expect(t, mustRead(t, onePage(t, meta.Int32, meta.Uncompressed, meta.Plain, 4, 1, []byte{7, 0, 0, 0})), "7")
	bomb, err := library.Gzip.Encode(nil, make([]byte, 40<<20))
	check(t, err)
	// Blocks of 65536 numbers in no bits.
	deltas := append(binary.AppendUvarint([]byte{0x80, 0x80, 4, 1}, 1<<30), make([]byte, 1+2<<14)...)
	deep := make([]meta.SchemaElement, 10000)
	for i := range deep {
		deep[i].NumChildren = thrift.New[int32](1)
	}
	for name, data := range map[string][]byte{
		"nested metadata": framed(nil, bytes.Repeat([]byte{0xfc}, 8<<20)),
		"a deep schema":   framed(nil, marshal(t, &meta.FileMetaData{Schema: deep})),
		"a page's size":   onePage(t, meta.Int32, meta.Snappy, meta.Plain, 1<<29, 1, binary.AppendUvarint(nil, 1<<29)),
		"a bomb":          onePage(t, meta.Int32, meta.Gzip, meta.Plain, 4, 1, bomb),
		"too few values":  onePage(t, meta.Int64, meta.Uncompressed, meta.Plain, 4, 1<<30, make([]byte, 4)),
		"too many rows":   onePage(t, meta.Int32, meta.Uncompressed, meta.Plain, 8, 2, make([]byte, 8)),
		"deltas":          onePage(t, meta.Int64, meta.Uncompressed, meta.DeltaBinaryPacked, 4, 1<<30, deltas),
		"suffixes":        onePage(t, meta.ByteArray, meta.Uncompressed, meta.DeltaByteArray, 4, 1, append([]byte{0x80, 1, 4, 1, 0}, deltas...)),
		"no dictionary":   onePage(t, meta.Int32, meta.Uncompressed, meta.RLEDictionary, 3, 1, []byte{1, 2, 0}),
	} {
		if readDamaged(t, data) == nil {
			t.Errorf("the file with %s was read", name)
		}
	}
}

func TestARefusalOfMemoryIsNotTheFilesFault(t *testing.T) {
	refusal := errors.New("no memory")
	_, err := read(nestedFile(t), Options{Hold: func(int64) error { return refusal }}, 0)
	if !errors.Is(err, refusal) || !format.IsUnavailable(err) {
		t.Errorf("got %v", err)
	}
}
