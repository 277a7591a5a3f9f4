package transaction

import "aurora-sql/catalog"

// This file is for a writer whose rows come from several partitions, and which therefore moves the watermark itself.

// HoldWatermark keeps the rows that are added to a stream from now on from moving its watermark. It returns a function
// that gives the latest time which max_ahead allows in a partition, after the greatest time that it has had.
func (t *Transaction) HoldWatermark(relation *catalog.Relation) (horizon func(lead int64) int64, err error) {
	s, err := t.open(relation)
	if err != nil {
		return nil, err
	}
	return t.txn.HoldWatermark(s.Stored())
}

// Lead moves a stream's watermark as a row with some time would.
func (t *Transaction) Lead(relation *catalog.Relation, time int64) error {
	s, err := t.open(relation)
	if err != nil {
		return err
	}
	return t.txn.Lead(s.Stored(), time)
}
