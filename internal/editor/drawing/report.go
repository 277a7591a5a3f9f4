package drawing

// Report is what Check finds.
type Report struct {
	// Boxes has a report for each box, by the ID of its sheet and then by its own. The inside of a
	// superbox is typed by what is plugged into its first use.
	Boxes map[string]map[string]*BoxReport `json:"boxes"`
	// Errors lists all the problems: those of the boxes, and those of arcs and of whole sheets.
	Errors []Problem `json:"errors"`
}

// State is how far a box is from running.
type State string

// The states of a box.
const (
	Ready   State = "ready"
	Untyped State = "untyped" // an input is unplugged, or comes from a box that is not ready
	Wrong   State = "wrong"
)

// BoxReport is the state and the types of a box.
type BoxReport struct {
	State  State     `json:"state"`
	Errors []Problem `json:"errors,omitempty"`
	// Inputs and Outputs have the columns at each port, or nil where they are not known.
	Inputs  [][]Attribute `json:"inputs"`
	Outputs [][]Attribute `json:"outputs"`
	// InputNames and OutputNames name the ports of a superbox.
	InputNames  []string `json:"input_names,omitempty"`
	OutputNames []string `json:"output_names,omitempty"`
	// Parameters are those of a superbox.
	Parameters []Parameter `json:"parameters,omitempty"`
	Endless    bool        `json:"endless"`  // rows keep coming
	Retracts   bool        `json:"retracts"` // rows may be retracted
	// As is what an output will deploy as.
	As Storage `json:"as,omitempty"`
}

// Attribute is a column of an arc.
type Attribute struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	IsTime bool   `json:"is_time,omitempty"`
	Hidden bool   `json:"hidden,omitempty"` // it can be named, but * leaves it out: _time
}

// Problem is an error, and its place in a drawing.
type Problem struct {
	Code    string `json:"code"` // a SQLSTATE
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	Hint    string `json:"hint,omitempty"`
	Sheet   string `json:"sheet,omitempty"`
	Box     string `json:"box,omitempty"`
	Arc     string `json:"arc,omitempty"`
	// Field is a path in the modifier, such as predicate, keys.0, columns.2.expression or options.slack,
	// or else name or port_types.1.
	Field string `json:"field,omitempty"`
	// Position counts the characters of that field from 1, and is 0 if there is none.
	Position int `json:"position,omitempty"`
}

func (p *Problem) Error() string { return p.Message }

// Statement is a step of a deployment.
type Statement struct {
	SQL    string `json:"sql"`    // one statement, with no semicolon
	Action string `json:"action"` // create, replace, alter or drop
	Kind   string `json:"kind"`   // stream, materialized view, view, superbox, source or sink
	Name   string `json:"name"`
	Sheet  string `json:"sheet"` // with Box, what it comes from
	Box    string `json:"box,omitempty"`
}
