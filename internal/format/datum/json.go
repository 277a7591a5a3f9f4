package datum

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math"
	"strconv"

	"aurora-sql/internal/value/jsontext"
)

// AddJSON adds the value that a JSON text spells.
func (t *Tree) AddJSON(text []byte) {
	if t.err == nil {
		t.Fail(t.parser.Parse(text, (*jsonSink)(t)))
	}
}

// jsonSink is a jsontext.Sink.
type jsonSink Tree

func (s *jsonSink) tree() *Tree             { return (*Tree)(s) }
func (s *jsonSink) keep(text []byte) []byte { return s.tree().Keep(append(s.text, text...)) }
func (s *jsonSink) Null()                   { s.tree().Add(Node{}) }
func (s *jsonSink) Bool(value bool)         { s.tree().Add(FromBool(value)) }
func (s *jsonSink) String(text []byte)      { s.tree().Add(Node{Kind: String, Bytes: s.keep(text)}) }
func (s *jsonSink) Key(name []byte)         { s.name = s.keep(name) }
func (s *jsonSink) Open()                   { s.tree().Open(Record) }
func (s *jsonSink) CloseObject()            { s.tree().Close() }

func (s *jsonSink) CloseArray() {
	if s.err == nil {
		s.nodes[s.open[len(s.open)-1]].Kind = Array
	}
	s.tree().Close()
}

func (s *jsonSink) Number(text []byte) error {
	if len(text) <= len("-9223372036854775808") && !bytes.ContainsAny(text, ".eE") && string(text) != "-0" {
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			s.tree().Add(Node{Kind: Int, Int: n})
			return s.err
		}
	}
	s.tree().Add(Node{Kind: Number, Bytes: s.keep(text)})
	return s.err
}

// FromBool gives the node for a boolean.
func FromBool(value bool) Node {
	if value {
		return Node{Kind: Bool, Int: 1}
	}
	return Node{Kind: Bool}
}

// Dialect is a way to write the values that JSON has no type for.
type Dialect uint8

// The dialects.
const (
	// ForCasts writes what casts back to the value in SQL.
	ForCasts Dialect = iota
	// ForConnect writes bytes in base64 and JSON in a string, as Kafka Connect does.
	ForConnect
)

// AppendJSON writes a value as JSON.
func (v Value) AppendJSON(dst []byte, dialect Dialect) (_ []byte, err error) {
	n := &v[0]
	switch {
	case n.Kind >= Array:
		return v.appendMembers(dst, dialect)
	case n.Kind == Null:
		return append(dst, "null"...), nil
	case n.Kind == String || n.Kind == Enum || n.Kind == JSON && dialect == ForConnect:
		return jsontext.AppendQuoted(dst, n.Bytes), nil
	case n.Kind == Bytes && dialect == ForConnect:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), n.Bytes), '"'), nil
	case n.Kind == Bytes:
		return append(hex.AppendEncode(append(dst, `"\\x`...), n.Bytes), '"'), nil
	case n.Kind.IsTemporal() || !n.isFinite():
		dst, err = v.AppendText(append(dst, '"'))
		return append(dst, '"'), err
	}
	return v.AppendText(dst)
}

func (v Value) appendMembers(dst []byte, dialect Dialect) (_ []byte, err error) {
	brackets := "[]"
	if v.Kind() == Record {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	start := len(dst)
	for member := range v.Members() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if v.Kind() == Record {
			dst = append(jsontext.AppendQuoted(dst, member[0].Name), ':')
		}
		if dst, err = member.AppendJSON(dst, dialect); err != nil {
			return dst, err
		}
	}
	return append(dst, brackets[1]), nil
}

// isFinite is false of NaN and the infinities.
func (n *Node) isFinite() bool {
	switch n.Kind {
	case Float32, Float64:
		return !math.IsNaN(n.float()) && !math.IsInf(n.float(), 0)
	case Number:
		return n.Bytes[len(n.Bytes)-1] <= '9'
	}
	return true
}

func (n *Node) float() float64 { return math.Float64frombits(uint64(n.Int)) }

// AppendText writes a value as text: a string or bytes as they are, and a record or an array as JSON.
func (v Value) AppendText(dst []byte) ([]byte, error) {
	switch n := &v[0]; {
	case n.Kind == Bool:
		return strconv.AppendBool(dst, n.Int != 0), nil
	case n.Kind == Int:
		return strconv.AppendInt(dst, n.Int, 10), nil
	case n.Kind == Float32:
		return appendFloat(dst, n.float(), 32), nil
	case n.Kind == Float64:
		return appendFloat(dst, n.float(), 64), nil
	case n.Kind.IsTemporal():
		return n.appendTemporal(dst)
	case n.Kind >= Array:
		return v.appendMembers(dst, ForCasts)
	default:
		return append(dst, n.Bytes...), nil
	}
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e21 || size < 1e-6 && size > 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	case size >= 1<<24 && size < 1<<63 && f == math.Trunc(f): // the shortest digits would make another integer of it
		return strconv.AppendInt(dst, int64(f), 10)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}
