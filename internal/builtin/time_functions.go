package builtin

// timeFunctions lists the functions, operators and casts of dates, timestamps and intervals. Casts
// to and from strings, comparisons within one kind, greatest and least, and clock_timestamp are
// declared with those of the other types.
func timeFunctions() []function {
	return nil
}
