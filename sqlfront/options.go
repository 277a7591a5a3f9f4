package sqlfront

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// withOptions reads WITH (…), if it comes next.
func (c *cursor) withOptions() ([]Option, error) {
	if !c.accept("with") {
		return nil, nil
	}
	return c.options()
}

// options reads (name [= value], …). PostgreSQL's grammar would not take INTERVAL '…' or a cast.
func (c *cursor) options() ([]Option, error) { return c.optionList(c.option) }

// optionList reads options in parentheses, each by a function.
func (c *cursor) optionList(read func(span) (Option, error)) ([]Option, error) {
	inside, ok := c.acceptGroup()
	if !ok {
		return nil, c.unexpected(c.from)
	}
	var options []Option
	seen := map[string]bool{}
	for _, item := range c.items(inside) {
		option, err := read(item)
		if err != nil {
			return nil, err
		}
		if seen[option.Name] {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `parameter "%s" specified more than once`, option.Name).
				At(option.Location)
		}
		seen[option.Name] = true
		options = append(options, option)
	}
	return options, nil
}

func (p *parser) option(s span) (option Option, err error) {
	name, ok := p.identifier(s.from)
	option = Option{Name: name, Location: p.location(s.from)}
	if name == "toast" && p.key(s.from+1) == "." && s.from+2 < s.to { // the one namespace that PostgreSQL has
		s.from += 2
		option.Name += "." + foldCase(p.text(s.from))
	}
	value := span{s.from + 2, s.to}
	switch equals := p.key(s.from + 1); {
	case !ok:
		return option, p.unexpected(s.from)
	case s.to == s.from+1:
		return option, nil
	case equals == "=-" && p.token(value.from).kind == numberToken && value.to == value.from+1:
		option.Text = "-" + p.text(value.from) // the lexer does not split a run of operators
		option.Value = pg.MakeAConstStrNode(option.Text, p.location(value.from)-1)
		return option, nil
	case equals != "=":
		return option, p.unexpected(s.from + 1)
	}
	if word, ok := p.identifier(value.from); ok && value.to == value.from+1 {
		option.Value, option.Text = pg.MakeAConstStrNode(word, p.location(value.from)), word
		return option, nil
	}
	option.Value, err = p.scalar(value)
	option.Text = p.source(value).Text
	if text := option.Value.GetAConst().GetSval(); text != nil {
		option.Text = text.Sval
	}
	return option, err
}

// identifier returns the name that a token spells, if it is one.
func (p *parser) identifier(i int) (string, bool) {
	if p.token(i).kind == quotedName {
		return unquote(p.text(i)), true
	}
	return p.key(i), p.token(i).kind == wordToken
}

// definedOptions converts the options that PostgreSQL's grammar has read.
func definedOptions(nodes []*pg.Node) []Option {
	options := slices.Grow([]Option(nil), len(nodes))
	for _, node := range nodes {
		defined := node.GetDefElem()
		option := Option{Name: defined.Defname, Value: defined.Arg, Location: defined.Location}
		if text, ok := constantText(defined.Arg); ok {
			option.Value, option.Text = pg.MakeAConstStrNode(text, defined.Location), text
		}
		options = append(options, option)
	}
	return options
}

func constantText(node *pg.Node) (string, bool) {
	switch value := node.GetNode().(type) {
	case *pg.Node_String_:
		return value.String_.Sval, true
	case *pg.Node_Integer:
		return strconv.Itoa(int(value.Integer.Ival)), true
	case *pg.Node_Float:
		return value.Float.Fval, true
	case *pg.Node_Boolean:
		return strconv.FormatBool(value.Boolean.Boolval), true
	}
	return "", false
}
