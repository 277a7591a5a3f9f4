package sqlfront

import "aurora-sql/internal/base/lists"

// EnumAction is what an ALTER TYPE does to the labels of an enum.
type EnumAction int

// The actions.
const (
	AppendLabel EnumAction = iota
	InsertLabel            // before or after another
	RenameLabel
)

// EnumActionOf tells the action of such a statement. Its syntax tree does not, since that shows an empty label as none.
func EnumActionOf(sql string) EnumAction {
	keys := lists.Map(Tokens(sql), func(t Token) string { return t.Key })
	for i := len(keys) - 1; i > 0 && keys[i] != "value"; i-- {
		switch keys[i] {
		case "to":
			return RenameLabel
		case "before", "after":
			return InsertLabel
		}
	}
	return AppendLabel
}
