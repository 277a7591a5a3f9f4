package graph

// Session groups a key's rows that are less than Gap apart. Its time column is window_end, which is
// Gap after the last row.
type Session struct {
	Grouping
	Gap int64 `json:"Gap"`
}

// Kind implements Spec.
func (*Session) Kind() string { return "Tumble" }

// Describe implements Spec.
func (s *Session) Describe(d *Describer) string {
	return s.describe(d, "SESSION GAP", d.length(s.Time, s.Gap))
}

// Origins implements Spec.
func (s *Session) Origins(_ *Box, column int) []Origin {
	return s.origins(column, Origin{Lag: s.Slack}, Origin{Lag: s.Slack - s.Gap})
}

// Renumber implements Spec.
func (s *Session) Renumber(r Renumbering) Spec {
	return &Session{Grouping: s.renumbered(r), Gap: s.Gap}
}

// Horizon implements Spec. An open session may have begun at any time.
func (*Session) Horizon(*Box) Horizon { return forever }

// Clone implements Windowed.
func (s Session) Clone() Windowed { return &s }
