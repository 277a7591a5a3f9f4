package builtin

import (
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsonpath"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// jsonPathFunctions take a document, a path, an object of variables, and whether to be silent about
// faults. The operators are silent, and have no variables.
func jsonPathFunctions() []function {
	const packed = types.JSONB
	args := []types.Kind{packed, types.JSONPath, packed, types.Bool}
	list := []function{
		def("@?", types.Bool, pathTest((*pathCall).exists, true), args[:2]...),
		def("@@", types.Bool, pathTest((*pathCall).match, true), args[:2]...),
	}
	for _, suffix := range []string{"", "_tz"} { // which would matter only to the method datetime
		list = slices.Concat(list,
			withOptional(2, def("jsonb_path_exists"+suffix, types.Bool, pathTest((*pathCall).exists, false), args...)),
			withOptional(2, def("jsonb_path_match"+suffix, types.Bool, pathTest((*pathCall).match, false), args...)),
			withOptional(2, def("jsonb_path_query_first"+suffix, packed, pathValue((*pathCall).first), args...)),
			withOptional(2, def("jsonb_path_query_array"+suffix, packed, pathValue((*pathCall).array), args...)),
			withOptional(2, defSet("jsonb_path_query"+suffix, packed, pathRows, args...)),
		)
	}
	return list
}

// pathCall is a call site of one of them.
type pathCall struct {
	*Call
	isOperator bool
	parse      func(source []byte) (*jsonpath.Path, error)
	runner     jsonpath.Runner
	builder    jsonb.Builder
}

func newPathCall(c *Call, isOperator bool) *pathCall {
	return &pathCall{Call: c, isOperator: isOperator, parse: memo(jsonpath.Parse), runner: jsonpath.Runner{Matches: pathMatcher(c)}}
}

// pathMatcher is like_regex. It keeps the patterns that it has compiled, up to a number.
func pathMatcher(c *Call) func(text []byte, source, flags string) (bool, error) {
	const kept = 64
	compiled := map[[2]string]pattern{}
	return func(text []byte, source, flags string) (_ bool, err error) {
		key := [2]string{source, flags}
		if compiled[key].Pattern == nil {
			if len(compiled) == kept {
				clear(compiled)
			}
			if compiled[key], err = compileXQueryPattern(c, source, flags); err != nil {
				return false, err
			}
		}
		found, err := compiled[key].matches(text, true)
		return found != 0, err
	}
}

// compileXQueryPattern respells the flags: s lets a dot match a newline, and m lets ^ and $.
func compileXQueryPattern(c *Call, source, flags string) (pattern, error) {
	has := func(flag string) int64 { return truth(strings.Contains(flags, flag)) }
	if has("q") != 0 {
		source = regexp.QuoteMeta(source)
	}
	return compilePattern(c, source, "i"[:has("i")]+string("pnsw"[2*has("s")+has("m")]))
}

func (p *pathCall) isSilent(row int) bool {
	return p.isOperator || len(p.args) > 3 && p.args[3].IntAt(row) != 0
}

func (p *pathCall) inputs(row int) (path *jsonpath.Path, variables jsonb.Value, err error) {
	if len(p.args) > 2 {
		if variables = p.args[2].TextAt(row); variables.Type() != jsontext.Object {
			return nil, nil, sqlerr.New(sqlerr.InvalidParameterValue, `"vars" argument is not an object`)
		}
	} else if !p.isOperator {
		variables = jsonb.EmptyObject
	}
	path, err = p.parse(p.args[1].TextAt(row))
	return path, variables, err
}

func (p *pathCall) query(row int) ([]jsonb.Value, error) {
	path, variables, err := p.inputs(row)
	if err != nil {
		return nil, err
	}
	items, err := p.runner.Query(path, p.args[0].TextAt(row), variables)
	if jsonpath.IsFault(err) && p.isSilent(row) {
		return items, nil
	}
	return items, err
}

func (p *pathCall) exists(row int) (int64, error) {
	path, variables, err := p.inputs(row)
	if err != nil {
		return 0, err
	}
	found, err := p.runner.Exists(path, p.args[0].TextAt(row), variables)
	if jsonpath.IsFault(err) && p.isSilent(row) {
		return 0, errNull
	}
	return truth(found), err
}

func (p *pathCall) match(row int) (int64, error) {
	switch items, err := p.query(row); {
	case err != nil:
		return 0, err
	case len(items) == 1 && items[0].Type() == jsontext.Boolean:
		return truth(items[0].Bool()), nil
	case len(items) == 1 && items[0].Type() == jsontext.Null || p.isSilent(row):
		return 0, errNull
	}
	return 0, sqlerr.New(sqlerr.SingletonJSONItemRequired, "single boolean result is expected")
}

func (p *pathCall) first(dst []byte, items []jsonb.Value) ([]byte, error) {
	if len(items) == 0 {
		return nil, errNull
	}
	return append(dst, items[0]...), nil
}

func (p *pathCall) array(dst []byte, items []jsonb.Value) ([]byte, error) {
	size := 0
	for _, item := range items {
		size += len(item)
	}
	if err := p.reserve(dst, int64(size)); err != nil {
		return nil, err
	}
	return p.builder.Array(dst, items)
}

func pathTest(test func(p *pathCall, row int) (int64, error), isOperator bool) perSite {
	return func(c *Call) kernel {
		p := newPathCall(c, isOperator)
		return func(c *Call) { eachRow(c, func(row int) (int64, error) { return test(p, row) }) }
	}
}

func pathValue(finish func(p *pathCall, dst []byte, items []jsonb.Value) ([]byte, error)) perSite {
	return func(c *Call) kernel {
		p := newPathCall(c, false)
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				items, err := p.query(row)
				if err != nil {
					return nil, err
				}
				return finish(p, dst, items)
			})
		}
	}
}

func pathRows(s *SetCall) generator {
	c := &Call{env: s.env, args: s.args}
	p := newPathCall(c, false)
	return materialized(func(_ *SetCall, row int, out []*train.Vector) error {
		items, err := p.query(row)
		for i := 0; err == nil && i < len(items); i++ {
			if err = c.reserve(out[0].Bytes, int64(len(items[i]))); err == nil {
				out[0].AppendText(items[i])
			}
		}
		return err
	})(s)
}
