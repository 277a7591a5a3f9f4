// Package tuning says when the engine takes its shortcuts.
//
// Each shortcut starts at a threshold that small inputs never reach, and must not change any result.
// Tests force them on and off to show that.
package tuning

// Mode says when a shortcut is taken.
type Mode uint8

// The modes.
const (
	WhenItPays Mode = iota
	Always
	Never
)

// Options has a mode for each shortcut. The zero value is what a server normally runs with.
type Options struct {
	SharedScans   Mode // the queries on one stream read it through a shared scan
	ShardedBoxes  Mode // a keyed box is sharded
	DeferredJoins Mode // a join puts off indexing its rows
}

// All gives every shortcut the same mode.
func All(mode Mode) Options { return Options{mode, mode, mode} }
