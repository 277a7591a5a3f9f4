package tabular

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// member is a key of an object, with its value as written.
type member struct {
	key   string
	value json.RawMessage
}

// findWrapper looks for a document that is one object around one array of objects, as APIs give.
// A long sample that ends inside such an array is taken for one too.
func (l *Layout) findWrapper(sample []byte, complete bool, hints Hints) {
	isLong := len(sample) > 1<<20
	sample, _ = io.ReadAll(l.asJSON(bytes.NewReader(sample))) // a fault is met again when the records are read
	in := json.NewDecoder(bytes.NewReader(sample))
	if open, _ := in.Token(); open != json.Delim('{') {
		return
	}
	var arrays []string
	for in.More() {
		key, _ := in.Token()
		name, _ := key.(string)
		rest := bytes.TrimLeft(sample[in.InputOffset():], ": \t\r\n")
		if len(rest) > 0 && rest[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(rest[1:]), []byte("{")) && !hints.IsColumn(name) {
			arrays = append(arrays, name)
		}
		if in.Decode(new(json.RawMessage)) != nil {
			complete = complete || isLong
			break
		}
	}
	if _, err := in.Token(); len(arrays) == 1 && complete && (err != nil || !in.More()) {
		l.wrapper = arrays[0]
		l.note(fmt.Sprintf("The records are those of %q, and the rest of the document is left out.", l.wrapper))
	}
}

// jsonReader reads objects that follow one another, or stand in arrays.
type jsonReader struct {
	in      *json.Decoder
	wrapper string // until it has been entered
	wrapped bool
	inArray bool
	names   []string
	places  map[string]int
	cells   []Cell
	seen    []bool
	count   int
}

func newJSONReader(text io.Reader, wrapper string) *jsonReader {
	return &jsonReader{in: json.NewDecoder(bufio.NewReaderSize(text, 64<<10)), wrapper: wrapper, places: map[string]int{}}
}

func (j *jsonReader) Names() []string { return j.names }

func (j *jsonReader) Next() (Record, error) {
	place := Place{Number: j.count + 1}
	members, err := j.nextObject()
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return Record{}, Faultf("%s is not valid JSON: %w", place, err)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF) && j.inArray:
		return Record{}, Faultf("the JSON is cut short at %s", place)
	case err != nil:
		return Record{}, err
	}
	j.count++
	j.cells, j.seen = j.cells[:0], j.seen[:0]
	for _, m := range unwrapFeature(members) {
		if err := j.set(m); err != nil {
			return Record{}, Faultf("%s: %w", place, err)
		}
	}
	return Record{place, j.cells}, nil
}

func (j *jsonReader) nextObject() ([]member, error) {
	if j.wrapper != "" {
		if err := j.enterWrapper(); err != nil {
			return nil, err
		}
	}
	for {
		switch token, err := j.in.Token(); {
		case err != nil:
			return nil, err
		case token == json.Delim('{'):
			return readMembers(j.in)
		case token == json.Delim('[') && !j.inArray:
			j.inArray = true
		case token == json.Delim(']') && j.wrapped:
			j.inArray = false
			return nil, j.leaveWrapper()
		case token == json.Delim(']'):
			j.inArray = false
		default:
			return nil, Faultf("record %d is not a JSON object", j.count+1)
		}
	}
}

func (j *jsonReader) enterWrapper() error {
	_, err := j.in.Token()
	for err == nil {
		var key json.Token
		if key, err = j.in.Token(); key == j.wrapper {
			j.wrapper, j.wrapped = "", true
			break
		}
		if err == nil {
			err = j.in.Decode(new(json.RawMessage))
		}
	}
	return err
}

// leaveWrapper gives io.EOF if nothing but the end of the document follows.
func (j *jsonReader) leaveWrapper() error {
	if _, err := readMembers(j.in); err != nil {
		return err
	}
	if _, err := j.in.Token(); !errors.Is(err, io.EOF) {
		return Faultf("more follows the JSON document that holds the records")
	}
	return io.EOF
}

// readMembers reads the rest of an object, keeping the order of its keys.
func readMembers(in *json.Decoder) (members []member, err error) {
	for {
		var token json.Token
		if token, err = in.Token(); token == json.Delim('}') {
			return members, nil
		}
		var m member
		if m.key, _ = token.(string); err == nil {
			err = in.Decode(&m.value)
		}
		if errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
		members = append(members, m)
	}
}

// unwrapFeature makes columns of the properties of a GeoJSON feature.
func unwrapFeature(members []member) []member {
	var isFeature bool
	var properties, others []member
	for _, m := range members {
		switch {
		case m.key == "type" && string(m.value) == `"Feature"`:
			isFeature = true
		case m.key == "properties" && m.value[0] == '{':
			in := json.NewDecoder(bytes.NewReader(m.value))
			_, _ = in.Token() // it has been checked as a whole
			properties, _ = readMembers(in)
		default:
			others = append(others, m)
		}
	}
	if !isFeature || properties == nil {
		return members
	}
	for i, other := range others {
		for _, property := range properties {
			if property.key == other.key {
				others[i].key = "feature_" + other.key
			}
		}
	}
	return append(properties, others...)
}

func (j *jsonReader) set(m member) error {
	place, known := j.places[m.key]
	if !known {
		place, j.places[m.key], j.names = len(j.names), len(j.names), append(j.names, m.key)
	}
	for len(j.cells) <= place {
		j.cells, j.seen = append(j.cells, Cell{}), append(j.seen, false)
	}
	if j.seen[place] {
		return fmt.Errorf("the key %q is there twice", m.key)
	}
	j.seen[place] = true
	cell := Cell{Number, string(m.value)}
	switch m.value[0] {
	case 'n':
		cell = Cell{}
	case 't', 'f':
		cell.Kind = Boolean
	case '{', '[':
		cell.Kind = Nested
	case '"':
		cell.Kind = String
		if err := json.Unmarshal(m.value, &cell.Text); err != nil {
			return err
		}
		if strings.ContainsRune(cell.Text, utf8.RuneError) && !bytes.Contains(m.value, replacement) && !bytes.Contains(bytes.ToLower(m.value), []byte(`\ufffd`)) {
			return fmt.Errorf("the value of %q has half of a surrogate pair", m.key)
		}
	}
	j.cells[place] = cell
	return nil
}
