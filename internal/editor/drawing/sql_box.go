package drawing

import (
	"cmp"
	"slices"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// anySelect writes the text of a SQL box, with the present name of each input in place of its alias.
func (s selectWriter) anySelect() {
	fragment := s.parse(sqlfront.QueryForm, "sql", s.SQL, 0)
	if fragment == nil {
		return
	}
	aliases := s.node.sqlAliases()
	for i, alias := range aliases {
		if slices.Index(aliases, alias) < i {
			s.fail(item("aliases", i), sqlerr.New(sqlerr.DuplicateAlias, `two inputs are called "%s"`, alias))
		}
	}
	tokens := sqlfront.Tokens(s.SQL)
	tokenAt := func(location int) int {
		i, _ := slices.BinarySearchFunc(tokens, location, func(t sqlfront.Token, location int) int { return t.Start - location })
		return i
	}
	type edit struct {
		from, to int
		write    func()
	}
	var edits []edit
	for _, ref := range s.node.inText.list {
		input := slices.Index(aliases, ref.name)
		if input < 0 || ref.qualified || ref.isCall || quote(ref.name) == s.inputs[input].sql {
			continue
		}
		i, alias := tokenAt(ref.location), func() { s.write(" AS ", quote(ref.name)) }
		edits = append(edits, edit{tokens[i].Start, tokens[i].End, func() {
			if s.node.inText.defined[loneName(s.inputs[input].sql)] { // a relation, which the text's own WITH would hide
				s.write(catalog.PublicSchema, ".")
			}
			s.operandName(input)
		}})
		if ref.inCall > 0 {
			end := tokens[tokens[tokenAt(ref.inCall)+1].Next-1].End
			edits = append(edits, edit{end, end, alias})
		} else if !ref.hasAlias && !ref.isArgument && at(tokens, i-1).Key != "table" {
			edits = append(edits, edit{tokens[i].End, tokens[i].End, alias})
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	done := int(fragment.Location)
	for _, e := range edits {
		s.copyOut("sql", s.SQL, done, e.from)
		e.write()
		done = e.to
	}
	s.copyOut("sql", s.SQL, done, int(fragment.Location)+len(fragment.Text))
}

// isInputName reports whether a name in the text of a SQL box means one of its inputs.
func (n *node) isInputName(name string) bool {
	return n.Kind == SQL && slices.Contains(n.sqlAliases(), name)
}

func (n *node) sqlAliases() []string {
	aliases := make([]string, len(n.sources))
	for i := range aliases {
		if aliases[i] = "input"; i > 0 {
			aliases[i] += strconv.Itoa(i + 1)
		}
		aliases[i] = cmp.Or(at(n.Modifier.Aliases, i), aliases[i])
	}
	return aliases
}
