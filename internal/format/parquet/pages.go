package parquet

import (
	"hash/crc32"
	"io"
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/format"
)

// allowance is the memory that a reader's columns share.
type allowance struct {
	used int64
	hold func(total int64) error // nil for no budget
}

// reservation is one buffer's part of an allowance. The buffer is reused, so its part only grows.
type reservation struct {
	of    *allowance
	bytes int
}

func (r *reservation) reserve(bytes int) error {
	if bytes <= r.bytes {
		return nil
	}
	total := r.of.used + int64(bytes-r.bytes)
	if bytes > maxPages || total > maxPages {
		return tooLarge("pages that need more than 1 GB of memory")
	}
	if r.of.hold != nil {
		if err := r.of.hold(total); err != nil {
			return format.Unavailable(err)
		}
	}
	r.of.used, r.bytes = total, bytes
	return nil
}

// pages reads those of one column chunk in turn.
type pages struct {
	file      io.ReaderAt
	codec     meta.CompressionCodec
	next, end int64 // of the bytes that have yet to be fetched
	readAhead int

	buffer, unread, expanded []byte
	fetchedMemory            reservation
	expandedMemory           reservation
}

func (p *pages) start(c chunk, fileSize int64) error {
	start := c.start()
	if start < 0 || c.Size < 0 || start > fileSize || c.Size > fileSize-start {
		return damaged("a column lies outside it")
	}
	p.codec, p.next, p.end, p.unread = c.Codec, start, start+c.Size, nil
	return nil
}

func (p *pages) remaining() int64 { return int64(len(p.unread)) + p.end - p.next }

// fetch has at least n bytes be unread, or all that remain.
func (p *pages) fetch(n int) error {
	kept := len(p.unread)
	if kept >= n || p.next == p.end {
		return nil
	}
	size := int(min(int64(max(n, p.readAhead)), p.remaining()))
	if err := p.fetchedMemory.reserve(size); err != nil {
		return err
	}
	p.buffer = slices.Grow(p.buffer[:0], size)[:size]
	copy(p.buffer, p.unread)
	from := p.next
	p.unread, p.next = p.buffer, p.next+int64(size-kept)
	return readAt(p.file, p.buffer[kept:], from)
}

// read gives the next page as it is stored. It is valid until the next call.
func (p *pages) read() (header meta.PageHeader, body []byte, err error) {
	if header, err = p.readHeader(); err != nil {
		return header, nil, err
	}
	size := int(header.CompressedPageSize)
	if size < 0 || int64(size) > p.remaining() || header.UncompressedPageSize < 0 {
		return header, nil, damaged("a page does not fit its column")
	}
	if err := p.fetch(size); err != nil {
		return header, nil, err
	}
	if body, p.unread = p.unread[:size], p.unread[size:]; header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
		return header, nil, damaged("a page does not match its checksum")
	}
	return header, body, nil
}

// readHeader tries more and more bytes, since nothing says how long a header is.
func (p *pages) readHeader() (meta.PageHeader, error) {
	for n := 256; ; n *= 4 {
		var header meta.PageHeader
		if err := p.fetch(n); err != nil {
			return header, err
		}
		length, err := decodeMetadata(p.unread[:min(n, len(p.unread))], &header)
		if err == nil {
			p.unread = p.unread[length:]
			return header, nil
		}
		if n >= maxPageHeader || int64(n) >= p.remaining() {
			return header, damaged("a page's header cannot be read: %v", err)
		}
	}
}

// expand decompresses a page, or the part of one that is compressed.
func (p *pages) expand(body []byte, size int) (_ []byte, err error) {
	if p.codec == meta.Uncompressed {
		return body, nil
	}
	if err := p.expandedMemory.reserve(size); err != nil {
		return nil, err
	}
	p.expanded, err = decompress(p.codec, p.expanded, body, size)
	return p.expanded, err
}
