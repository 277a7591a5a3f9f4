package graph

// Net sends the net changes of each commit at its end, retractions first. A row that is added and
// taken back before the box settles is never sent.
type Net struct{}

// Expire applies the retention of a materialized view. It passes on the rows for which Time is not NULL and
// is past now - Age, and takes each back when that is no longer so. It has no time columns.
type Expire struct {
	Time      int // a column of type timestamptz, which need not be a time column
	Age       int64
	Months    int32 `json:",omitempty"` // of the calendar, which add to Age
	Inclusive bool  // a row stays while Time is at now - Age, too; set only in graphs from checkpoints
	IsCopy    bool  `json:",omitzero"` // it repeats a view's retention before a join
}

// Transient adds the rows of each train, and takes them back before the next and at the end of the commit.
// It feeds the right side of a lookup whose left side has the same trains, and gets each before that does.
type Transient struct {
	Keep []int // the input column for each output
}

// Kind implements Spec.
func (*Transient) Kind() string { return "Transient" }

// Kind implements Spec.
func (*Net) Kind() string { return "Net" }

// Kind implements Spec.
func (*Expire) Kind() string { return "Expire" }
