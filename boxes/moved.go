package boxes

import "aurora-sql/boxes/operator"

// Box and the other interfaces are in package operator.
type (
	Box     = operator.Box
	Outlet  = operator.Outlet
	Waiter  = operator.Waiter
	Settler = operator.Settler
	Timer   = operator.Timer
	Retreat = operator.WatermarkRewinder
)

// ErrSatisfied is operator.ErrSatisfied.
var ErrSatisfied = operator.ErrSatisfied

// Shrink is operator.Shrink.
func Shrink(box, fresh Box) bool { return operator.Shrink(box, fresh) }
