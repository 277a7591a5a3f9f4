package catalog

import (
	"maps"
	"reflect"

	"aurora-sql/catalog/access"
)

// Connector is the definition of a source or a sink. Its Relation has no columns and no rows. The Relation's Query
// lists all that the connector uses, and holds a source's SELECT.
type Connector struct {
	Driver Driver `json:"driver"`
	From   uint64 `json:"from,omitempty"` // the relation that it reads
	Into   uint64 `json:"into,omitempty"` // the relation that it writes
	Paused bool   `json:"paused,omitempty"`

	Generator Generator `json:"generator,omitzero"`

	// The rest is for connectors to other systems.

	// Identity is drawn at random when the connector is created. See driver.Spec.
	Identity string                 `json:"identity,omitempty"`
	Options  map[string]OptionValue `json:"options,omitempty"` // those that the user gave
	// FirstName is set once it has been renamed. Other systems go on knowing it by that.
	FirstName string `json:"first_name,omitempty"`
	// Refreshes counts the times that a source has been told to look up its tables again.
	Refreshes int64 `json:"refreshes,omitempty"`
	// Timeline is that of the server that created it, or last resumed it. A copy of that server must not act in its name.
	Timeline int64 `json:"timeline,omitempty"`
	// SinceNow says that a sink starts at the commit that created it, without what its relation held.
	SinceNow bool `json:"since_now,omitempty"`
}

// FieldNamesOption is the option that gives the field of each column whose name is not that of its field.
const FieldNamesOption = "field_names"

// OptionValue is the value of a connector's option.
type OptionValue struct {
	Text   string `json:"text,omitempty"`
	Secret uint64 `json:"secret,omitempty"` // the ID of the secret that has the value instead
	// GivenBy is set if Text has a password in it. That may go only where this role would have it go.
	GivenBy access.RoleID `json:"given_by,omitempty"`
}

// ReachesOut is false of the connectors that stay within the server.
func (c *Connector) ReachesOut() bool { return c.Driver != GeneratorDriver && c.Driver != StreamDriver }

// Equal reports whether two definitions are the same.
func (c *Connector) Equal(other *Connector) bool { return reflect.DeepEqual(c, other) }

// SameEnd reports whether two definitions are of one connector, and tell it the same about the system at its other end.
func (c *Connector) SameEnd(other *Connector) bool {
	return c.Identity == other.Identity && c.Refreshes == other.Refreshes && maps.EqualFunc(c.Options, other.Options, func(a, b OptionValue) bool {
		return a.Text == b.Text && a.Secret == b.Secret
	})
}

// Driver says what is at a connector's other end. The values are stored.
type Driver string

// The drivers that stay within the server. Package kinds lists the others.
const (
	GeneratorDriver Driver = "generator"
	StreamDriver    Driver = "stream"
)

// Generator is the options of a source that makes up its rows.
type Generator struct {
	Rate     float64  `json:"rate"` // rows a second
	Arrivals Arrivals `json:"arrivals"`
	// Variance is that of the gap between two rows, where the mean gap is 1.
	Variance float64 `json:"variance,omitempty"`
	Rows     int64   `json:"rows,omitempty"` // 0 for no end
	Sources  int64   `json:"sources"`
	Seed     int64   `json:"seed"`
}

// Arrivals is a distribution of the gaps between rows. The values are stored.
type Arrivals string

// The distributions.
const (
	Periodic Arrivals = "periodic"
	Poisson  Arrivals = "poisson"
	Normal   Arrivals = "normal"
	Uniform  Arrivals = "uniform"
)

// TakesVariance is false of the distributions whose variance follows from their mean.
func (a Arrivals) TakesVariance() bool { return a == Normal || a == Uniform }

// IsConnector is true of sources and sinks.
func (r *Relation) IsConnector() bool { return r.Connector != nil }

// Connectors lists the sources and sinks, oldest first.
func (s *Snapshot) Connectors() (list []*Relation) {
	for _, k := range s.connectors.Values() {
		list = append(list, k.relation)
	}
	return list
}

// WithOption returns a connector in which an option has another text, or with "" is not set.
func (r *Relation) WithOption(name, text string) *Relation {
	edited, connector := r.Copy(), *r.Connector
	edited.Connector, connector.Options = &connector, maps.Clone(connector.Options)
	if delete(connector.Options, name); text != "" {
		connector.Options[name] = OptionValue{Text: text}
	}
	return edited
}
