package load

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/client/tabular"
)

const (
	sampleSize = 4 << 20
	// sampleTimeout is how long to wait for the rest of the sample, once a pipe has given its first row.
	sampleTimeout = 500 * time.Millisecond
)

// Source is what is loaded.
type Source struct {
	// Open gives the bytes from their start. It is called only once for a pipe.
	Open   func() (io.ReadCloser, error)
	IsPipe bool
	// File, unless it is nil, has the same bytes for reading in any order.
	File *io.SectionReader
}

// input reads a source twice: a file from its start again, and a pipe as a sample and then the rest.
type input struct {
	source   Source
	encoding tabular.Encoding
	sample   []byte
	ended    bool // the whole input is in the sample
	complete bool // all of it can be read before any is loaded
	rest     *pipeReader
	spool    *os.File // nil unless the input has had to be copied
}

func (in *input) open() (text io.Reader, closeFile func() error, err error) {
	raw, err := in.source.Open()
	if err != nil {
		return nil, nil, err
	}
	if text, err = in.encoding.Decode(raw); err != nil {
		return nil, nil, errors.Join(err, raw.Close())
	}
	return text, raw.Close, nil
}

func (in *input) takeSample(ctx context.Context, clk clock.Clock) error {
	if !in.source.IsPipe {
		text, closeFile, err := in.open()
		if err != nil {
			return err
		}
		in.sample, err = io.ReadAll(io.LimitReader(text, sampleSize))
		in.ended, in.complete = len(in.sample) < sampleSize, true
		return errors.Join(err, closeFile())
	}
	in.rest = startPipeReader(ctx, in.open)
	timedOut, started := make(chan struct{}), false
	for len(in.sample) < sampleSize {
		select {
		case c := <-in.rest.chunks:
			if in.sample = append(in.sample, c.data...); errors.Is(c.err, io.EOF) {
				in.ended, in.complete = true, true
				return nil
			} else if c.err != nil {
				return c.err
			}
		case <-timedOut:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if !started && hasRow(in.sample) {
			started = true
			defer clk.AfterFunc(sampleTimeout, func() { close(timedOut) })()
		}
	}
	return nil
}

// hasRow is true of a line of JSON, or of a header and another line.
func hasRow(text []byte) bool {
	lines := max(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r")))
	return lines > 1 || lines == 1 && bytes.HasSuffix(bytes.TrimSpace(text), []byte("}"))
}

// read calls use with the whole text or, for a survey, with as much as is available. It calls idle before it waits for
// a pipe.
func (in *input) read(isSurvey bool, idle func(), use func(io.Reader) error) error {
	switch {
	case in.ended:
		return use(bytes.NewReader(in.sample))
	case !in.source.IsPipe:
		text, closeFile, err := in.open()
		if err != nil {
			return err
		}
		return errors.Join(use(text), closeFile())
	case isSurvey:
		if err := use(io.MultiReader(bytes.NewReader(in.sample), endOfSample{})); !errors.Is(err, errEndOfSample) {
			return err
		}
		return nil
	}
	in.rest.idle = idle
	return use(io.MultiReader(bytes.NewReader(in.sample), in.rest))
}

// errEndOfSample keeps a record that is cut short from being taken for a whole one.
var errEndOfSample = errors.New("end of the sample")

type endOfSample struct{}

func (endOfSample) Read([]byte) (int, error) { return 0, errEndOfSample }

// pipeReader reads a pipe on a goroutine of its own, since such a read cannot be interrupted.
type pipeReader struct {
	ctx    context.Context
	stop   func()
	chunks chan chunk
	unread chunk
	idle   func()
}

type chunk struct {
	data []byte
	err  error
}

func startPipeReader(ctx context.Context, open func() (io.Reader, func() error, error)) *pipeReader {
	ctx, stop := context.WithCancel(ctx)
	p := &pipeReader{ctx: ctx, stop: stop, chunks: make(chan chunk, 16)}
	go func() {
		text, _, err := open()
		for buffer := make([]byte, 64<<10); ; {
			var n int
			if err == nil {
				n, err = text.Read(buffer)
			}
			select {
			case p.chunks <- chunk{bytes.Clone(buffer[:n]), err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return p
}

func (p *pipeReader) Read(dst []byte) (int, error) {
	for len(p.unread.data) == 0 {
		if p.unread.err != nil {
			return 0, p.unread.err
		}
		if len(p.chunks) == 0 {
			p.idle()
		}
		select {
		case p.unread = <-p.chunks:
		case <-p.ctx.Done():
			return 0, context.Cause(p.ctx)
		}
	}
	n := copy(dst, p.unread.data)
	p.unread.data = p.unread.data[n:]
	return n, nil
}
