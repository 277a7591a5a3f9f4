package tabular

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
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
	in       *json.Decoder // nil if each line is read by itself
	lines    *lines
	line     []byte   // the latest
	members  []member // of the latest object
	encoding Encoding
	wrapper  string // until it has been entered
	wrapped  bool
	inArray  bool
	names    []string
	places   map[string]int
	cells    []Cell
	seen     []bool
	count    int
}

func newJSONReader(text io.Reader, l *Layout) *jsonReader {
	j := &jsonReader{wrapper: l.wrapper, encoding: l.encoding, places: map[string]int{}}
	if l.byLine {
		j.lines = newLines(text)
	} else {
		j.in = json.NewDecoder(bufio.NewReaderSize(text, 64<<10))
	}
	return j
}

// isJSONLines is true of text that is no array, and has a line that is a whole object and is not indented.
func isJSONLines(sample []byte) bool {
	for line := range bytes.Lines(sample) {
		if line[0] == '{' && json.Valid(line) {
			return !bytes.HasPrefix(bytes.TrimSpace(sample), []byte("["))
		}
	}
	return false
}

func (j *jsonReader) Names() []string { return j.names }

func (j *jsonReader) Raw() []byte {
	if j.lines != nil {
		return j.line
	}
	written := make([][]byte, len(j.members))
	for i, m := range j.members {
		key, _ := json.Marshal(m.key) // a string cannot fail
		written[i] = fmt.Appendf(key, ":%s", m.value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(written, []byte(",")))
}

func (j *jsonReader) Next() (Record, error) {
	next := j.nextInText
	if j.lines != nil {
		next = j.nextLine
	}
	place, err := next()
	if err != nil {
		return Record{}, err
	}
	for _, m := range j.members {
		if err := j.encoding.check(m.value, place); err != nil {
			return Record{}, BadRecord{err}
		}
		if strings.ContainsRune(m.key, utf8.RuneError) { // which the decoder has put for a bad byte
			return Record{}, badRecordf("%s has a key that is not UTF-8: name the input's encoding with --encoding", place)
		}
	}
	j.cells, j.seen = j.cells[:0], j.seen[:0]
	for _, m := range unwrapFeature(j.members) {
		if err := j.set(m); err != nil {
			return Record{}, badRecordf("%s: %w", place, err)
		}
	}
	return Record{place, j.cells}, nil
}

func (j *jsonReader) nextInText() (place Place, err error) {
	place = Place{Number: j.count + 1}
	j.members, err = j.nextObject()
	switch _, isSyntax := errors.AsType[*json.SyntaxError](err); {
	case isSyntax:
		return place, syntaxFault(place, err)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF) && j.inArray:
		return place, Faultf("the JSON is cut short at %s", place)
	}
	j.count++
	return place, err
}

func (j *jsonReader) nextLine() (place Place, err error) {
	for j.line = nil; len(bytes.TrimSpace(j.line)) == 0; {
		if j.line, err = j.lines.next(); err != nil {
			return place, err
		}
	}
	place = Place{j.lines.count, true}
	if err := json.Unmarshal(j.line, new(json.RawMessage)); err != nil {
		return place, BadRecord{syntaxFault(place, err)}
	}
	in := json.NewDecoder(bytes.NewReader(j.line))
	if open, _ := in.Token(); open != json.Delim('{') {
		return place, badRecordf("%s is not a JSON object", place)
	}
	j.members, err = readMembers(in)
	return place, err
}

var strayCharacter = regexp.MustCompile(`^invalid character '\\?(.)' (looking for|in numeric)`)

// notInJSON names what people and Python write that JSON lacks, by the character at which parsing fails.
var notInJSON = map[string]string{
	"/": "comments", "#": "comments", "`": "code fences", "'": "single quotes", "N": "NaN or None", "I": "Infinity",
	"]": "trailing commas", "}": "trailing commas", ",": "commas outside its arrays and objects, or two in a row",
}

func syntaxFault(place Place, err error) error {
	if match := strayCharacter.FindStringSubmatch(err.Error()); match != nil && notInJSON[match[1]] != "" {
		return Faultf("%s is not valid JSON, which has no %s: %w", place, notInJSON[match[1]], err)
	}
	return Faultf("%s is not valid JSON: %w", place, err)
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
