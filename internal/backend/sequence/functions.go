package sequence

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// Caller is the session or the connector that calls the functions of sequences.
type Caller interface {
	Counters
	Catalog() *catalog.Snapshot
	Role() access.RoleID
	// CheckWritable refuses a function that would change a sequence, if the caller may change nothing.
	CheckWritable(function string, sequence *catalog.Relation) error
}

// Functions implements builtin.Sequences for one caller. It belongs to that caller's goroutine.
type Functions struct {
	caller  Caller
	current map[uint64]int64 // for currval, by sequence
	last    uint64           // the sequence of the last nextval, or 0
	opened  opened
}

// opened is the sequence that was last opened. A statement calls nextval for each of its rows, and need not find the
// sequence and check privileges for each.
type opened struct {
	request
	sequence *catalog.Relation
	counter  *Counter
}

type request struct {
	among *catalog.Snapshot
	role  access.RoleID
	oid   uint32
	anyOf access.Privileges // of which the role needs one, or 0
}

// NewFunctions returns the functions of a caller that has drawn no value yet.
func NewFunctions(caller Caller) *Functions { return &Functions{caller: caller} }

// Discard carries out DISCARD SEQUENCES.
func (f *Functions) Discard() { *f = Functions{caller: f.caller} }

func (f *Functions) open(oid uint32, anyOf access.Privileges) (*catalog.Relation, *Counter, error) {
	r := request{f.caller.Catalog(), f.caller.Role(), oid, anyOf}
	if r == f.opened.request {
		return f.opened.sequence, f.opened.counter, nil
	}
	sequence := r.among.ByOID(oid)
	switch {
	case sequence == nil:
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, "the relation with OID %d is not a sequence", oid)
	case sequence.Kind != catalog.Sequence:
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, sequence.Name)
	}
	if held, _ := r.among.Policy().Held(r.role, sequence.Object()); anyOf != 0 && held&anyOf == 0 {
		return nil, nil, sequence.Target().Denied()
	}
	counter, err := f.caller.Counter(sequence)
	if err == nil {
		f.opened = opened{r, sequence, counter}
	}
	return sequence, counter, err
}

// Next implements builtin.Sequences.
func (f *Functions) Next(oid uint32) (int64, error) { return f.next(oid, access.Usage|access.Update) }

// NextIdentity implements builtin.Sequences.
func (f *Functions) NextIdentity(oid uint32) (int64, error) { return f.next(oid, 0) }

func (f *Functions) next(oid uint32, anyOf access.Privileges) (value int64, err error) {
	sequence, counter, err := f.open(oid, anyOf)
	if err == nil {
		err = f.caller.CheckWritable("nextval()", sequence)
	}
	if err == nil {
		value, err = counter.Next(sequence)
	}
	if err == nil {
		f.last = sequence.ID
		f.remember(sequence, value)
	}
	return value, err
}

func (f *Functions) remember(sequence *catalog.Relation, value int64) {
	if f.current == nil {
		f.current = map[uint64]int64{}
	}
	f.current[sequence.ID] = value
}

// Set implements builtin.Sequences.
func (f *Functions) Set(oid uint32, value int64, called bool) error {
	sequence, counter, err := f.open(oid, access.Update)
	if err == nil {
		err = f.caller.CheckWritable("setval()", sequence)
	}
	if err == nil {
		err = counter.Set(sequence, State{value, called})
	}
	if err == nil && called {
		f.remember(sequence, value)
	}
	return err
}

// Current implements builtin.Sequences.
func (f *Functions) Current(oid uint32) (int64, error) {
	sequence, _, err := f.open(oid, access.Select|access.Usage)
	if err != nil {
		return 0, err
	}
	if value, drawn := f.current[sequence.ID]; drawn {
		return value, nil
	}
	return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, sequence.Name)
}

// Last implements builtin.Sequences.
func (f *Functions) Last() (int64, error) {
	if f.caller.Catalog().ByID(f.last) == nil {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return f.Current(catalog.OID(f.last))
}

// Counted implements builtin.Sequences.
func (f *Functions) Counted(oid uint32) (last int64, called bool, err error) {
	_, counter, err := f.open(oid, access.Select|access.Usage)
	if err != nil {
		return 0, false, err
	}
	state, _ := counter.State()
	return state.Last, state.Called, nil
}
