package driver

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// OnGapOption is the way on for a source whose system has lost messages that it had yet to read.
var OnGapOption = Option{Name: "on_gap", Type: Choice, Default: "stop", Choices: []string{"stop", "skip"},
	Doc: "What to do when unread messages may have been lost: `stop` with an error, or `skip` them with a warning."}

// Gap reports that messages may have been lost. It gives the error that stops the source, or nil if that is to carry on.
func Gap(rt Runtime, format string, args ...any) error {
	gap := sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "gap in the input: "+format, args...)
	if rt.Spec().Options.Text(OnGapOption.Name) == "skip" {
		rt.Warn(gap)
		return nil
	}
	return gap.WithHint("To carry on without those messages, run ALTER SOURCE %s SET (on_gap = 'skip').", sqlfront.QuoteIdentifier(rt.Spec().Name))
}
