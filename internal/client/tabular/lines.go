package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxRecord stops an unclosed quote from taking an endless input into memory.
const maxRecord = 64 << 20

// lines cuts text at LF, CRLF and CR.
type lines struct {
	scanner *bufio.Scanner
	count   int
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 64<<10), maxRecord)
	scanner.Split(func(data []byte, stopped bool) (int, []byte, error) {
		end := bytes.IndexAny(data, "\r\n") + 1
		switch {
		case end == 0 && stopped && scanner.Err() == nil && len(data) > 0: // after a failure it may be only part of a line
			end = len(data)
		case end == 0, data[end-1] == '\r' && end == len(data) && !stopped:
			return 0, nil, nil
		case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
			end++
		}
		return end, data[:end], nil
	})
	return &lines{scanner: scanner}
}

// next returns a line with its ending, valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	switch {
	case l.scanner.Scan():
		l.count++
		return l.scanner.Bytes(), nil
	case errors.Is(l.scanner.Err(), bufio.ErrTooLong):
		return nil, Faultf("line %d is longer than %d MiB", l.count+1, maxRecord>>20)
	case l.scanner.Err() != nil:
		return nil, l.scanner.Err()
	}
	return nil, io.EOF
}
