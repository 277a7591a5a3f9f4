package builtin

import (
	"strconv"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// stringCast is a conversion to or from a string, which goes by the text format.
func stringCast(from, to types.Kind, explicit bool) (f function, ok bool) {
	fromString, toString := from.IsString() || from == types.Bpchar, to.IsString() || to == types.Bpchar
	switch {
	case to == types.Unknown || !fromString && !toString:
		return function{}, false
	case fromString && toString:
		f = cast(from, to, Implicit, limitLength(explicit))
	case toString:
		f = cast(from, to, Assignment, perSite(castToText))
	default:
		f = cast(from, to, Explicit, perSite(castFromText))
	}
	varies := func(k types.Kind) bool { return k == types.Timestamptz || k == types.Record }
	if varies(from.Element()) || varies(to.Element()) && from != types.Unknown {
		f = f.stable()
	}
	return f, true
}

// castFormatter differs from the text format in that it spells out a boolean, and always shows the netmask of an inet.
func castFormatter(t types.Type, env *Env) codec.Formatter {
	if t.Kind == types.Bool {
		return func(dst []byte, v *train.Vector, row int) []byte { return strconv.AppendBool(dst, v.Ints[row] != 0) }
	}
	if t.Kind == types.Inet {
		return codec.TextFormatter(types.CIDR.Type(), nil)
	}
	return env.Style.TextFormatter(t, env.Zone)
}

func castToText(c *Call) kernel {
	arg, format := c.args[0], castFormatter(c.args[0].Type, c.env)
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) { return format(dst, arg.Vector, row&arg.Mask()), nil })
	}
}

func castFromText(c *Call) kernel {
	arg, parse := c.args[0], codec.ValidTextParser(c.out.Type, c.env.Zone)
	return func(c *Call) {
		for row := range c.rows {
			if cap(c.out.Bytes) > c.charged+chargeStep {
				c.stopFrom(row, c.charge(cap(c.out.Bytes)))
			}
			if c.skips(row) {
				c.out.AppendNull()
			} else if err := parse(c.out, arg.TextAt(row)); err != nil {
				c.fail(row, err)
				c.out.AppendNull()
			}
		}
	}
}

// limitLength applies the modifier of a varchar or a character.
func limitLength(explicit bool) perSite {
	return func(c *Call) kernel {
		return unaryText(func(dst, s []byte) ([]byte, error) { return codec.AppendFitted(dst, s, c.out.Type, explicit) })
	}
}
