package graph

import "aurora-sql/internal/base/saturating"

// TimeWindow is a Tumble, or a Slide if the windows do not tumble. It sends them in order.
type TimeWindow struct {
	Grouping
	Windows Windows `json:"Windows"`
	// Labelled says that Time already holds the start of each row's window. A window is then closed
	// by a watermark past its start, and a row is late if its arrival watermark is past it.
	Labelled bool `json:"Labelled"`
	// Fill makes a Tumble send a key's empty windows too: those that start less than this long after
	// the end of the key's last window with rows.
	Fill int64 `json:"Fill"`
}

// Kind implements Spec.
func (w *TimeWindow) Kind() string { return hoppingKind(w.Windows.Size, w.Windows.Advance) }

// Describe implements Spec.
func (w *TimeWindow) Describe(d *Describer) string {
	if w.Labelled {
		return w.describe(d, d.lengthOption("SIZE", w.Time, w.Windows.Size))
	}
	return w.describe(d, d.windows(w.Time, w.Windows), d.lengthOption("FILL", w.Time, w.Fill))
}

// Origins implements Spec.
func (w *TimeWindow) Origins(_ *Box, column int) []Origin {
	if w.Labelled {
		return w.origins(column, Origin{Lag: w.Slack}, Origin{Lag: w.Slack - w.Windows.Size})
	}
	return w.origins(column, Origin{Windows: &w.Windows, Lag: w.Slack}, Origin{Windows: &w.Windows, IsEnd: true, Lag: w.Slack})
}

// Renumber implements Spec.
func (w *TimeWindow) Renumber(r Renumbering) Spec {
	return Edit(w, func(w *TimeWindow) { w.Grouping = w.renumbered(r) })
}

// Horizon implements Spec.
func (w *TimeWindow) Horizon(*Box) Horizon {
	longest := w.Windows.Longest()
	if w.Labelled {
		longest = saturating.Sum(w.Windows.Size, 1)
	}
	return within(longest, longest, w.Fill, w.Slack)
}

// Clone implements Windowed.
func (w TimeWindow) Clone() Windowed { return &w }
