package lock

// Mode is a way to hold a lock. Two holders of one lock wait for each other if their modes conflict.
type Mode uint8

// PostgreSQL's modes of a lock on a relation, from the weakest, under its numbers for them. An advisory lock is Share or Exclusive.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive

	// Read is the AccessShare of a query, and Define the AccessExclusive of DDL. They differ from those only in that they do
	// not conflict with each other: a query reads a snapshot, which DDL leaves alone.
	Read
	Define
	// Redefine is for DDL that running writers and other DDL can cope with. It waits only for LOCK, and for Define.
	Redefine

	// These are the modes of a lock on a row or a key, as SELECT asks for them.
	ForKeyShare
	ForShare
	ForNoKeyUpdate
	ForUpdate
	// Modify is the ForNoKeyUpdate of a transaction that changes the row, and Write the ForUpdate of one that adds or removes the key.
	Modify
	Write
	// Probe waits for those two alone, to learn whether a key that is in the way will stay. It passes others who wait.
	Probe

	modeLimit
)

// modeSet has a bit for each Mode.
type modeSet uint32

func setOf(modes ...Mode) (set modeSet) {
	for _, mode := range modes {
		set |= 1 << mode
	}
	return set
}

func (s modeSet) has(mode Mode) bool { return s&(1<<mode) != 0 }

// conflicts has, for each mode, those that it waits for.
var conflicts = symmetric(map[Mode]modeSet{
	Share:             setOf(RowExclusive, ShareUpdateExclusive),
	ShareRowExclusive: setOf(RowExclusive, ShareUpdateExclusive, Share, ShareRowExclusive),
	Exclusive:         setOf(RowShare, RowExclusive, ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive),
	Define:            setOf(AccessShare, RowShare, RowExclusive, ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive, Define),
	AccessExclusive: setOf(Read, AccessShare, RowShare, RowExclusive, ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive,
		Define, AccessExclusive),
	ShareUpdateExclusive: setOf(ShareUpdateExclusive),
	Redefine:             setOf(AccessShare, RowShare, ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive, AccessExclusive, Define),

	ForNoKeyUpdate: setOf(ForShare, ForNoKeyUpdate),
	ForUpdate:      setOf(ForKeyShare, ForShare, ForNoKeyUpdate, ForUpdate),
	Modify:         setOf(Probe, ForShare, ForNoKeyUpdate, ForUpdate, Modify),
	Write:          setOf(Probe, ForKeyShare, ForShare, ForNoKeyUpdate, ForUpdate, Modify, Write),
})

func symmetric(pairs map[Mode]modeSet) (table [modeLimit]modeSet) {
	for mode, others := range pairs {
		table[mode] |= others
		for other := range modeLimit {
			if others.has(other) {
				table[other] |= setOf(mode)
			}
		}
	}
	return table
}

// covers reports whether holding some modes keeps out everybody that another mode would.
func (s modeSet) covers(mode Mode) bool {
	return s.has(mode) || s.has(Write) && mode >= ForKeyShare
}

// names has what pg_locks calls each mode. It calls those of a row by the modes of a relation that conflict in the same way.
var names = [modeLimit]string{
	AccessShare: "AccessShareLock", RowShare: "RowShareLock", RowExclusive: "RowExclusiveLock",
	ShareUpdateExclusive: "ShareUpdateExclusiveLock", Share: "ShareLock", ShareRowExclusive: "ShareRowExclusiveLock",
	Exclusive: "ExclusiveLock", AccessExclusive: "AccessExclusiveLock", Read: "AccessShareLock", Define: "AccessExclusiveLock", Redefine: "AccessExclusiveLock",
	ForKeyShare: "AccessShareLock", ForShare: "RowShareLock", ForNoKeyUpdate: "ExclusiveLock", ForUpdate: "AccessExclusiveLock",
	Modify: "ExclusiveLock", Write: "AccessExclusiveLock", Probe: "ShareLock",
}

func (m Mode) String() string { return names[m] }
