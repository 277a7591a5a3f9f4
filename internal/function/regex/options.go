package regex

import "aurora-sql/internal/base/sqlerr"

// options is what flags select.
type options struct {
	ignoreCase  bool
	lineAnchors bool // ^ and $ match at newlines
	lineBound   bool // . and [^x] do not match a newline
	expanded    bool // white space and comments are ignored
	literal     bool
	global      bool
	asciiOnly   bool // no other character is a letter, or is in a class such as [:space:]
}

func (o *options) set(flags string) error {
	for _, flag := range flags {
		switch flag {
		case 'i', 'c':
			o.ignoreCase = flag == 'i'
		case 'm', 'n', 'p', 's', 'w':
			o.lineAnchors, o.lineBound = flag != 's' && flag != 'p', flag != 's' && flag != 'w'
		case 'x', 't':
			o.expanded = flag == 'x'
		case 'q':
			o.literal = true
		case 'g':
			o.global = true
		case 'b', 'e':
			return sqlerr.Unsupported(`regular expression option "%c"`, flag)
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}
