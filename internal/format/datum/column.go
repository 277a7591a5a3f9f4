package datum

import (
	"bytes"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// column converts values to one type, as an assignment does.
type column struct {
	types.Type
	natural    Kind // of the type's own values
	hasUnit    bool // for a number that is a timestamp
	parseValid codec.Parser
	text       []byte

	element  *column // of an array
	elements *train.Vector
}

func newColumn(t types.Type, settings format.Settings) *column {
	c := &column{Type: t, natural: KindOf(t), hasUnit: settings.TimestampUnit != "", parseValid: settings.Parser(t)}
	if t.IsArray() {
		c.element, c.elements = newColumn(t.Element(), settings), train.NewVector(t.Element())
	}
	return c
}

var naturalKinds = map[types.Kind]Kind{
	types.Bool: Bool, types.Int2: Int, types.Int4: Int, types.Int8: Int, types.Float4: Float32, types.Float8: Float64, types.Numeric: Number,
	types.JSON: JSON, types.JSONB: JSON, types.Bytea: Bytes,
	types.Date: Date, types.Time: Time, types.Timestamp: Timestamp, types.Timestamptz: Timestamptz, types.Interval: Duration,
}

// KindOf gives the kind that is nearest to a type.
func KindOf(t types.Type) Kind {
	if kind, found := naturalKinds[t.Kind]; found {
		return kind
	}
	if t.IsArray() {
		return Array
	}
	return String
}

// add appends a value. Those that need no conversion go straight in, and the rest by way of their text.
func (c *column) add(dst *train.Vector, v Value) error {
	switch n := &v[0]; {
	case n.Kind == Null:
		dst.AppendNull()
	case c.natural == Int && n.isCount() || c.natural == Bool && n.Kind == Bool:
		if c.Kind == types.Int4 && n.Int != int64(int32(n.Int)) || c.Kind == types.Int2 && n.Int != int64(int16(n.Int)) {
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "value %d is out of range for type %s", n.Int, c.Type)
		}
		dst.Ints = append(dst.Ints, n.Int)
	case n.Kind == Float32 && c.Layout() == types.Floats || n.Kind == Float64 && c.natural == Float64:
		dst.Floats = append(dst.Floats, n.float())
	case n.Kind.IsTemporal() && n.Kind == c.natural:
		return c.addTemporal(dst, n)
	case n.Kind == Array && c.natural == Array:
		return c.addArray(dst, v)
	case (n.Kind == Bytes || n.Kind == String) && c.natural == Bytes || n.Kind == Bytes && c.Kind == types.UUID && len(n.Bytes) == uuidSize:
		dst.AppendText(n.Bytes)
	case n.Kind == String || n.Kind == Bytes && (c.natural == String || c.natural == JSON):
		return c.parse(dst, n.Bytes)
	default:
		return c.addAsText(dst, v)
	}
	return nil
}

// isCount reports whether the message had an integer for the value, which an integer column can then take as it is.
func (n *Node) isCount() bool {
	return n.Kind == Int || n.Kind == Enum || n.Kind == Date || n.Kind.IsTemporal() && n.Scale != Seconds
}

func (c *column) addAsText(dst *train.Vector, v Value) (err error) {
	switch kind := v.Kind(); {
	case c.natural == JSON:
		c.text, err = v.AppendJSON(c.text[:0], ForCasts)
	case kind.IsNumeric() && c.IsTimestamp() && !c.hasUnit:
		err = Mismatch(kind, c.Type).WithHint("Set timestamp_unit to say what the number counts.")
	case c.natural == String,
		kind.IsNumeric() && (c.natural.IsNumeric() || c.natural == Bool || c.IsTimestamp()),
		(kind == Date || kind == Timestamp || kind == Timestamptz) && (c.IsTimestamp() || c.natural == Date):
		if c.text, err = v.AppendText(c.text[:0]); c.natural == Int {
			c.text = trimZeroFraction(c.text)
		}
	default:
		err = Mismatch(kind, c.Type)
	}
	if err != nil {
		return err
	}
	return c.parse(dst, c.text)
}

func (c *column) parse(dst *train.Vector, text []byte) error {
	if err := codec.CheckEncoding(text); err != nil {
		return err
	}
	return c.parseValid(dst, text)
}

func trimZeroFraction(number []byte) []byte {
	if whole, found := bytes.CutSuffix(bytes.TrimRight(number, "0"), []byte(".")); found {
		return whole
	}
	return number
}

func (c *column) addTemporal(dst *train.Vector, n *Node) error {
	stored, err := n.stored()
	switch {
	case err != nil:
	case n.Kind == Duration:
		var interval datetime.Interval
		if interval, err = (datetime.Interval{Micros: stored}).WithMod(c.Mod()); err == nil {
			dst.Intervals = append(dst.Intervals, interval)
		}
	case n.Kind == Date:
		dst.Ints = append(dst.Ints, stored)
	default:
		dst.Ints = append(dst.Ints, datetime.RoundTimestamp(stored, c.Mod()))
	}
	return err
}

func (c *column) addArray(dst *train.Vector, v Value) error {
	c.elements.Reset()
	allowance := format.AllowanceFor(nil) // for what exponents and padding add to the elements
	for element := range v.Members() {
		if err := c.element.add(c.elements, element); err != nil {
			return err
		}
		if allowance += format.Allowance(len(element[0].Bytes)); !allowance.SpendLast(c.elements) {
			return format.ErrExpands
		}
	}
	dst.Bytes = array.Pack(dst.Bytes, c.elements)
	dst.EndText()
	return nil
}
